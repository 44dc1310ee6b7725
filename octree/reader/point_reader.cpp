#include "octree/reader/point_reader.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <atomic>
#include <mutex>

namespace cairn {
namespace {

/// Small enough to stay in the per-core cache during indexing.
constexpr std::size_t chunk_bytes = std::size_t{1} << 19U;

std::size_t get_points_per_chunk(const RecordLayout& layout) {
    return std::max<std::size_t>(chunk_bytes / layout.stride, 1);
}

PointReader::Description with_chunk_count(PointReader::Description description, std::uint64_t record_count) {
    description.layout.validate();
    description.chunk_count =
        (record_count + get_points_per_chunk(description.layout) - 1) / get_points_per_chunk(description.layout);
    description.estimated_point_count = record_count;
    return description;
}

/// Wraps an exception from the sink, so that reader exception handlers do not treat it as corrupt data.
struct SinkFailure {
    std::exception_ptr cause;
};

class MemoryReader final : public RandomAccessReader {
public:
    MemoryReader(const Description& description, Bytes records)
        : RandomAccessReader(description, records.size() / description.layout.stride), records_(std::move(records)) {}

private:
    void read_records(std::uint64_t first_index, std::span<std::byte> output) const override {
        std::ranges::copy(records_.as_span().subspan(first_index * get_layout().stride, output.size()), output.begin());
    }

    Bytes records_;
};

}  // namespace

PointReader::PointReader(Description description) : description_(std::move(description)) {
    description_.layout.validate();
    description_.info.attributes = description_.layout.get_attributes();
}

Diagnostics read_all_records(const PointReader& reader, const RecordSink& sink, const TaskContext& task) {
    const auto expected_bytes =
        static_cast<double>(reader.get_description().estimated_point_count * reader.get_layout().stride + 1);
    std::atomic<std::uint64_t> bytes_read = 0;
    const RecordSink guarded_sink = [&](std::span<const std::byte> records) {
        task.report_progress(std::min(static_cast<double>(bytes_read += records.size()) / expected_bytes, 1.0));
        try {
            if (!records.empty()) sink(records);
        } catch (...) {
            throw SinkFailure{std::current_exception()};  // NOLINT(*-exception-baseclass): must bypass handlers.
        }
    };

    // Claim chunks in order, because sequential access is fastest for disks and servers.
    std::atomic<std::size_t> next_chunk_index = 0;
    std::mutex mutex;
    std::vector<std::pair<std::size_t, Diagnostic>> failures;
    tbb::parallel_for(std::size_t{0}, reader.get_description().chunk_count, [&](std::size_t) {
        const std::size_t chunk_index = next_chunk_index++;
        try {
            task.throw_if_cancelled();
            reader.read(chunk_index, guarded_sink);
        } catch (const SinkFailure& failure) {
            std::rethrow_exception(failure.cause);
        } catch (const Error& error) {
            const std::scoped_lock lock(mutex);
            failures.emplace_back(chunk_index, error.get_diagnostic());
        }
    });
    std::ranges::sort(failures);
    Diagnostics diagnostics = reader.get_info().diagnostics;
    // Merge consecutive errors of one file and code, so that they do not hide the errors of other files.
    for (auto first = failures.begin(); first != failures.end();) {
        Diagnostic diagnostic = first->second;
        const auto last = std::find_if(first, failures.end(), [&](const auto& failure) {
            return failure.second.code != diagnostic.code || failure.second.source != diagnostic.source;
        });
        const auto other_count =
            std::count_if(first, last, [&](const auto& failure) { return failure.second != diagnostic; });
        if (other_count > 0) diagnostic.message += fmt::format("; {} more chunks have similar errors", other_count);
        if (diagnostics.empty() || diagnostics.back() != diagnostic) diagnostics.push_back(std::move(diagnostic));
        first = last;
    }
    if (const std::uint64_t record_count = bytes_read / reader.get_layout().stride;
        record_count < reader.get_description().declared_record_count) {
        diagnostics.push_back(
            {DiagnosticCode::corrupt_data,
             format_missing_points_message(record_count, reader.get_description().declared_record_count),
             reader.get_info().name});
    }
    return diagnostics;
}

std::string format_missing_points_message(std::uint64_t actual_count, std::uint64_t declared_count) {
    return fmt::format("truncated or corrupt point data: found {} of the {} points that the header declares",
                       actual_count, declared_count);
}

std::optional<SampledChunk> find_first_chunk(const Interval& interval, std::uint64_t chunk_count,
                                             std::size_t points_per_interval) {
    constexpr double max_intervals_per_chunk = 12;
    const auto count = static_cast<double>(chunk_count);
    const double index = std::ceil(interval.low * count);
    if (index >= interval.high * count) return std::nullopt;
    const double intervals_per_chunk =
        std::clamp(1 / ((interval.high - interval.low) * count), 1.0, max_intervals_per_chunk);
    return SampledChunk{static_cast<std::uint64_t>(index),
                        static_cast<std::uint64_t>(static_cast<double>(points_per_interval) * intervals_per_chunk)};
}

std::vector<Interval> make_uniform_intervals(std::size_t count) {
    std::vector<Interval> intervals(count);
    for (std::size_t i = 0; i < count; ++i) intervals[i] = make_unit_subinterval(i, count);
    return intervals;
}

double sample_max_channel_value(const PointReader& reader, std::size_t interval_count) {
    double max_value = 0;

    try {
        reader.sample(make_uniform_intervals(interval_count), 64, [&](std::span<const std::byte> records) {
            max_value = std::max(max_value,
                                 compute_max_channel_value(reader.get_layout().view_records(Bytes::borrow(records))));
        });
    } catch (const Error&) {
        return max_value;  // The full read reports the corrupt data.
    }
    return max_value;
}

RandomAccessReader::RandomAccessReader(Description description, std::uint64_t record_count)
    : PointReader(with_chunk_count(std::move(description), record_count)), record_count_(record_count) {}

void RandomAccessReader::read(std::size_t chunk_index, const RecordSink& sink) const {
    emit_records(chunk_index * get_points_per_chunk(get_layout()), get_points_per_chunk(get_layout()), sink);
}

void RandomAccessReader::sample(std::span<const Interval> intervals, std::size_t points_per_interval,
                                const RecordSink& sink) const {
    for (const Interval& interval : intervals) {
        const auto first_index = static_cast<std::uint64_t>(interval.low * static_cast<double>(record_count_));
        emit_records(first_index,
                     std::min<std::uint64_t>(
                         points_per_interval,
                         static_cast<std::uint64_t>(interval.high * static_cast<double>(record_count_)) - first_index),
                     sink);
    }
}

void RandomAccessReader::emit_records(std::uint64_t first_index, std::uint64_t max_count,
                                      const RecordSink& sink) const {
    if (first_index >= record_count_ || max_count == 0) return;
    const std::size_t size_bytes = std::min(max_count, record_count_ - first_index) * get_layout().stride;
    sink(
        Bytes::allocate(size_bytes, [&](std::span<std::byte> output) { read_records(first_index, output); }).as_span());
}

PointReaderPtr make_memory_reader(const PointReader::Description& description, Bytes records) {
    return std::make_shared<MemoryReader>(description, std::move(records));
}

}  // namespace cairn
