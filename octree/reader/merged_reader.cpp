#include "octree/reader/merged_reader.h"

#include "octree/reader/layout_union.h"
#include "octree/reader/record_converter.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <set>

namespace cairn {
namespace {

/// A sample whose maximum is below this value could be dark 16-bit color.
constexpr double min_conclusive_channel_value = 16;

struct InputReader {
    PointReaderPtr reader;
    std::size_t end_chunk_index = 0;
    Interval interval;  ///< The subrange of [0, 1] that this reader's points occupy in the merged input.
    bool needs_color_widening = false;
};

/// Checks every point, because a sample can miss the bright values of a 16-bit file, which must not be widened.
bool has_only_8_bit_color(const PointReader& reader, const TaskContext& task) {
    if (find_attribute(reader.get_info().attributes, color_channels[0])->type == ScalarType::uint8) return true;
    std::atomic<bool> is_16_bit = false;
    read_all_records(reader,
                     [&](std::span<const std::byte> records) {
                         if (compute_max_channel_value(reader.get_layout().view_records(Bytes::borrow(records))) > 255)
                             is_16_bit = true;
                     },
                     {task.stop_token});
    return !is_16_bit;
}

/// Marks 8-bit inputs for widening if any input has 16-bit color. They would otherwise render as black.
void match_color_depths(std::vector<InputReader>& inputs, const TaskContext& task) {
    std::vector<double> max_channel_values(inputs.size());
    tbb::parallel_for(std::size_t{0}, inputs.size(), [&](std::size_t i) {
        const PointReader& reader = *inputs[i].reader;
        if (has_color(reader.get_info().attributes)) {
            max_channel_values[i] =
                sample_max_channel_value(reader, std::clamp<std::size_t>(256 / inputs.size(), 2, 32));
        }
    });
    if (std::ranges::max(max_channel_values) <= 255) return;
    tbb::parallel_for(std::size_t{0}, inputs.size(), [&](std::size_t i) {
        inputs[i].needs_color_widening = max_channel_values[i] >= min_conclusive_channel_value &&
                                         max_channel_values[i] <= 255 && has_only_8_bit_color(*inputs[i].reader, task);
    });
}

void widen_color(PointBatch& batch) {
    for (Column& column : batch.attributes) {
        if (std::ranges::count(color_channels, column.attribute.name) == 0) continue;
        std::vector<double> values = batch.read_values(column);
        for (double& value : values) value *= value <= 255 ? 257 : 1;
        column.attribute.type = ScalarType::float64;
        column.attribute.scale = 1;
        column.attribute.offset = 0;
        column.data = Bytes::adopt(std::move(values));
        column.stride = sizeof(double);
    }
}

class MergedReader final : public PointReader {
public:
    MergedReader(Description description, std::vector<InputReader> inputs)
        : PointReader(std::move(description)), inputs_(std::move(inputs)) {}

    void read(std::size_t chunk_index, const RecordSink& sink) const override {
        const InputReader& input = *std::ranges::upper_bound(inputs_, chunk_index, {}, &InputReader::end_chunk_index);
        input.reader->read(chunk_index + input.reader->get_description().chunk_count - input.end_chunk_index,
                           make_converting_sink(input, sink));
    }

    void sample(std::span<const Interval> intervals, std::size_t points_per_interval,
                const RecordSink& sink) const override {
        std::map<const InputReader*, std::vector<Interval>> intervals_by_input;
        for (const Interval& interval : intervals) {
            auto input = std::ranges::upper_bound(inputs_, interval.low, {},
                                                  [](const InputReader& candidate) { return candidate.interval.high; });
            for (; input != inputs_.end() && input->interval.low < interval.high; ++input) {
                const double start = input->interval.low;
                const double end = input->interval.high;
                const auto to_local_fraction = [&](double fraction) {
                    return std::clamp((fraction - start) / (end - start), 0.0, 1.0);
                };
                if (end > start) {
                    intervals_by_input[&*input].push_back(
                        {to_local_fraction(interval.low), to_local_fraction(interval.high)});
                }
            }
        }
        for (const auto& [input, local_intervals] : intervals_by_input) {
            try {
                input->reader->sample(local_intervals, points_per_interval, make_converting_sink(*input, sink));
            } catch (const Error&) {
                continue;  // A corrupt input must not prevent sampling the other inputs.
            }
        }
    }

private:
    RecordSink make_converting_sink(const InputReader& input, const RecordSink& sink) const {
        if (input.reader->get_layout() == get_layout() && !input.needs_color_widening) return sink;
        return [this, &input, &sink](std::span<const std::byte> records) {
            PointBatch batch = input.reader->get_layout().view_records(Bytes::borrow(records));
            if (input.needs_color_widening) widen_color(batch);
            sink(to_records(batch, get_layout()).as_span());
        };
    }

    std::vector<InputReader> inputs_;
};

RecordLayout compute_merged_layout(std::span<const InputReader> inputs) {
    std::vector<RecordLayout> layouts;
    for (const InputReader& input : inputs) layouts.push_back(input.reader->get_layout());
    // Converted records have no bit fields. Adding a distinct layout forces `compute_layout_union` to drop bit fields.
    if (std::ranges::any_of(inputs, &InputReader::needs_color_widening)) {
        layouts.emplace_back();
        for (const std::string_view channel : color_channels)
            layouts.back().append({std::string(channel), ScalarType::uint16});
    }
    return compute_layout_union(layouts);
}

}  // namespace

PointReaderPtr merge_readers(std::vector<PointReaderPtr> readers, const TaskContext& task) {
    if (readers.size() == 1) return readers.front();
    PointReader::Description merged_description{.info = readers.front()->get_info()};
    merged_description.info.diagnostics.clear();
    merged_description.info.point_count = 0;
    bool all_have_bounds = true;
    std::set<UpAxis> up_axes;
    std::vector<InputReader> inputs;
    for (PointReaderPtr& reader : readers) {
        const PointReader::Description& description = reader->get_description();
        merged_description.chunk_count += description.chunk_count;
        merged_description.estimated_point_count += description.estimated_point_count;
        merged_description.declared_record_count += description.declared_record_count > 0
                                                        ? description.declared_record_count
                                                        : description.info.point_count.value_or(0);
        merged_description.has_exact_positions =
            merged_description.has_exact_positions || description.has_exact_positions;
        merged_description.info.point_count =
            merged_description.info.point_count && description.info.point_count
                ? std::optional(*merged_description.info.point_count + *description.info.point_count)
                : std::nullopt;
        if (description.estimated_point_count > 0) merged_description.info.bounds.expand(description.info.bounds);
        all_have_bounds =
            all_have_bounds && (description.estimated_point_count == 0 || !description.info.bounds.empty());
        if (merged_description.info.format != description.info.format) merged_description.info.format = "mixed";
        if (description.estimated_point_count > 0) up_axes.insert(description.info.coordinate_system.up_axis);
        if (merged_description.info.coordinate_system.name.empty())
            merged_description.info.coordinate_system = description.info.coordinate_system;
        std::ranges::copy(description.info.diagnostics, std::back_inserter(merged_description.info.diagnostics));
        inputs.push_back(
            {std::move(reader),
             merged_description.chunk_count,
             {static_cast<double>(merged_description.estimated_point_count - description.estimated_point_count),
              static_cast<double>(merged_description.estimated_point_count)}});
    }
    if (merged_description.info.coordinate_system.name.empty())
        merged_description.info.coordinate_system.up_axis = up_axes.size() == 1 ? *up_axes.begin() : UpAxis::z;
    if (!all_have_bounds) merged_description.info.bounds = {};
    const auto total_point_count =
        static_cast<double>(std::max<std::uint64_t>(merged_description.estimated_point_count, 1));
    for (InputReader& input : inputs)
        input.interval = {input.interval.low / total_point_count, input.interval.high / total_point_count};
    match_color_depths(inputs, task);
    merged_description.layout = compute_merged_layout(inputs);
    return std::make_shared<MergedReader>(std::move(merged_description), std::move(inputs));
}

}  // namespace cairn
