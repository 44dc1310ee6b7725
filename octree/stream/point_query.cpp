#include "octree/stream/point_query.h"

#include "octree/core/string_utils.h"
#include "octree/stream/tree_reader.h"

#include <fmt/format.h>

namespace cairn {
namespace {

/// Fraction of the node edge. In trees from other programs, rounding leaves points slightly outside their nodes.
constexpr double node_bounds_tolerance = 1.0 / 64;

}  // namespace

bool PointQuery::may_intersect(const Box& node_bounds) const {
    const Box padded_bounds{node_bounds.min - node_bounds.size() * node_bounds_tolerance,
                            node_bounds.max + node_bounds.size() * node_bounds_tolerance};
    return filter.clip.classify_overlap(padded_bounds) != Overlap::none &&
           region.classify_overlap(padded_bounds) != Overlap::none &&
           (!corridor || corridor->may_intersect(padded_bounds));
}

RecordFilter::RecordFilter(const PointReader& input_reader, PointQuery query)
    : input_layout_(input_reader.get_layout()), output_layout_(input_layout_), query_(std::move(query)) {
    for (const std::string& name : query_.filter.get_filtered_attributes()) {
        if (find_attribute(input_reader.get_info().attributes, name) != nullptr) continue;
        std::vector<std::string> attribute_names;
        std::ranges::transform(input_reader.get_info().attributes, std::back_inserter(attribute_names),
                               &Attribute::name);
        throw_diagnostic({DiagnosticCode::incompatible,
                          fmt::format("no attribute \"{}\" to filter by{}; available: {}", name,
                                      format_suggestion(name, attribute_names), fmt::join(attribute_names, ", ")),
                          input_reader.get_info().name});
    }
    std::vector<Attribute> columns;
    std::ranges::transform(input_layout_.fields, std::back_inserter(columns), &Field::attribute);
    query_.filter = query_.filter.with_rounding_tolerance(columns);
    if (!query_.corridor) return;
    output_layout_.append({"profile_distance", ScalarType::float64});
    output_layout_.append({"profile_offset", ScalarType::float64});
}

Bytes RecordFilter::filter_records(std::span<const std::byte> records) const {
    const PointBatch batch = input_layout_.view_records(Bytes::borrow(records));
    const std::vector<glm::dvec3> positions = batch.read_positions();
    const std::vector<std::uint8_t> pass_flags = query_.filter.compute_pass_flags(batch, positions);

    const std::size_t stride = input_layout_.stride;
    std::vector<std::byte> output_bytes;
    const auto append_bytes = [&](std::span<const std::byte> bytes) {
        output_bytes.insert(output_bytes.end(), bytes.begin(), bytes.end());
    };
    for (std::size_t i = 0; i < batch.count; ++i) {
        if (pass_flags[i] == 0 || !query_.region.contains(positions[i])) continue;
        if (!query_.corridor) {
            append_bytes(records.subspan(i * stride, stride));
        } else if (const std::optional<Corridor::LinePosition> profile_position =
                       query_.corridor->project_point(positions[i])) {
            append_bytes(records.subspan(i * stride, stride));
            append_bytes(std::as_bytes(std::span(&*profile_position, 1)));
        }
    }
    return Bytes::adopt(std::move(output_bytes));
}

Diagnostics query_points(const TreeSourcePtr& source, PointQuery query,
                         const std::function<void(const PointBatch&)>& sink, const TaskContext& task) {
    const PointReaderPtr reader = create_tree_reader(
        source, task.stop_token, [query](const Box& node_bounds) { return query.may_intersect(node_bounds); },
        query.detail_level);
    query.filter = source->get_info().get_applicable_filter(query.filter);
    const RecordFilter record_filter(*reader, std::move(query));
    const auto forward_records = [&](std::span<const std::byte> records) {
        if (const Bytes matching_records = record_filter.filter_records(records); !matching_records.empty())
            sink(record_filter.get_layout().view_records(matching_records));
    };
    return read_all_records(*reader, forward_records, task);
}

}  // namespace cairn
