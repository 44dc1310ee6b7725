#include "octree/cloud/point_source.h"

#include "octree/cloud/point_content.h"
#include "octree/core/error.h"
#include "octree/reader/record_converter.h"

#include <algorithm>

namespace cairn {
namespace {

constexpr ContentTraits point_traits{.refinement = Refinement::additive,
                                     .min_spacing_pixels = 0.4,
                                     // A block uses about 16 bytes per point. The remainder covers colors, in-flight
                                     // loads and nodes that recently left the view.
                                     .bytes_per_primitive = 26,
                                     .element_name = "points",
                                     .primitive_name = "points",
                                     .supports_attributes = true,
                                     .uses_point_settings = true};

TreeInfo with_point_traits(TreeInfo info) {
    info.traits = point_traits;
    return info;
}

/// The stored attributes can differ from the metadata, so the layout is taken from the first readable node.
RecordLayout detect_layout(const PointSource& source, std::span<const NodeRecord> nodes,
                           const std::stop_token& stop_token) {
    PointBatch batch;
    for (std::size_t i = 0; i < std::min<std::size_t>(nodes.size(), 8) && batch.count == 0; ++i) {
        try {
            batch = source.decode_points(nodes[i], start_node_read(source, nodes[i], stop_token)(), {{}, true});
        } catch (const Error&) {
            continue;  // The error is reported when the chunk is read.
        }
    }
    RecordLayout layout;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const bool keeps_type = batch.count > 0 && source.get_info().has_uniform_grid;
        layout.append(keeps_type ? batch.position[axis].attribute : Attribute{{"xyz"[axis]}, ScalarType::float64});
    }
    for (const Column& column : batch.attributes) layout.append(column.attribute);
    return layout;
}

}  // namespace

PointSource::PointSource(TreeInfo info) : TreeSource(with_point_traits(std::move(info))) {}

NodeContentPtr PointSource::decode_node(const NodeRecord& node, const Bytes& bytes,
                                        const DecodeOptions& options) const {
    AttributeSelection requested_attributes = get_required_attributes(options.display_attribute);
    FilterColumnMap filter_columns;
    for (const std::string& name : options.filter_attributes) {
        const Attribute* attribute = find_attribute(get_info().attributes, name);
        requested_attributes.names.push_back(filter_columns[name] = attribute != nullptr ? attribute->name : "");
    }
    PointBatch batch = decode_points(node, bytes, requested_attributes);
    batch.scale_positions(options.axis_scale);
    const Box box =
        node.key.get_bounds({get_info().cube.min * options.axis_scale, get_info().cube.max * options.axis_scale});
    return std::make_unique<PointContent>(build_block(batch, box, options.display_attribute, filter_columns));
}

OrientedBox PointSource::get_root_cell(const glm::dvec3& axis_scale) const {
    return OrientedBox::from_box({get_info().cube.min * axis_scale, get_info().cube.max * axis_scale});
}

RecordDecoder PointSource::make_record_decoder(std::span<const NodeRecord> nodes, int /*detail_level*/,
                                               const BoxPredicate& /*should_include*/,
                                               const std::stop_token& stop_token) const {
    const RecordLayout layout = detect_layout(*this, nodes, stop_token);
    std::uint64_t point_count = 0;
    for (const NodeRecord& node : nodes) point_count += node.count;
    return {layout, point_count, [this, layout](const NodeRecord& node, const Bytes& bytes, const RecordSink& sink) {
                sink(to_records(decode_points(node, bytes, {{}, true}), layout).as_span());
            }};
}

void PointSource::inspect_element(const NodeRecord& node, const Bytes& bytes, const InspectionRequest& request,
                                  PropertySink& sink) const {
    const PointBatch batch = decode_points(node, bytes, {{}, true});
    const std::vector<glm::dvec3> positions = batch.read_positions();
    // The clip is in tree coordinates, and the drawn point is known to pass it.
    const std::vector<std::uint8_t> pass_flags = request.filter.without_clip().compute_pass_flags(batch, positions);
    const auto get_distance = [&](std::size_t index) {
        return glm::distance(positions[index] * request.axis_scale, request.location.position);
    };
    // Among coincident points, the first that passes the filter is the one drawn.
    std::size_t nearest_index = batch.count;
    for (std::size_t i = 0; i < batch.count; ++i) {
        if (pass_flags[i] != 0 && (nearest_index == batch.count || get_distance(i) < get_distance(nearest_index)))
            nearest_index = i;
    }
    if (nearest_index == batch.count) {
        throw_error(DiagnosticCode::corrupt_data,
                    "the picked point is no longer in the file: none of the node's {} points passes the filter",
                    batch.count);
    }
    for (const Column& column : batch.position) sink.add_column_value(batch, column, nearest_index);
    for (const Column& column : batch.attributes) sink.add_column_value(batch, column, nearest_index);
}

}  // namespace cairn
