#include "support/uniform_source.h"

namespace cairn::test {
namespace {

constexpr double cube_size = 1024;

TreeInfo make_tree_info(const UniformSource::Options& options) {
    TreeInfo info;
    info.cube = {{options.origin_x, 0, 0}, {options.origin_x + cube_size, cube_size, cube_size}};
    info.bounds = {info.cube.min, {options.origin_x + cube_size, cube_size, 0}};
    info.spacing = cube_size / options.points_per_side;
    return info;
}

}  // namespace

UniformSource::UniformSource(const Options& options) : PointSource(make_tree_info(options)), options_(options) {}

std::vector<NodeRecord> UniformSource::decode_page(const NodeRecord& node, const Bytes& /*bytes*/) const {
    std::vector<NodeRecord> records{{.key = node.key}};
    for (std::size_t index = 0; index < records.size(); ++index) {
        const NodeKey key = records[index].key;
        const bool has_page = key.level == node.key.level + options_.levels_per_page && key.level < options_.depth;
        records[index] = {.key = key,
                          .count = std::uint64_t{options_.points_per_side} * options_.points_per_side,
                          .has_content = true,
                          .has_page = has_page};
        if (has_page || key.level == options_.depth) continue;
        for (const unsigned octant : {0U, 2U, 4U, 6U}) records.push_back({.key = key.get_child(octant)});
    }
    return records;
}

PointBatch UniformSource::decode_points(const NodeRecord& node, const Bytes& /*bytes*/,
                                        const AttributeSelection& /*attributes*/) const {
    const Box node_bounds = node.key.get_bounds(get_info().cube);
    std::vector<glm::dvec3> points;
    for (std::uint32_t y = 0; y < options_.points_per_side; ++y) {
        for (std::uint32_t x = 0; x < options_.points_per_side; ++x) {
            points.push_back(node_bounds.min +
                             glm::dvec3(x + 0.5, y + 0.5, 0) * (node_bounds.size().x / options_.points_per_side));
        }
    }
    RecordLayout layout;
    for (const char* axis : {"x", "y", "z"}) layout.append({axis, ScalarType::float64});
    return layout.view_records(Bytes::adopt(std::move(points)));
}

std::unique_ptr<Tree> make_uniform_tree(const UniformSource::Options& options) {
    return std::make_unique<Tree>(std::make_shared<UniformSource>(options));
}

StyledTree with_default_style(Tree& tree) {
    static const TreeStyle default_style;
    return {&tree, &default_style};
}

void load_selected_nodes(const Selection& selection) {
    for (const SelectedNode& selected_node : selection.nodes) {
        selected_node.tree->add_content(
            *selected_node.node, selected_node.tree->get_source()->decode_node(selected_node.node->record, {}, {}));
    }
}

View make_top_down_view(const glm::dvec3& eye) {
    return {.eye = eye, .size = {1000, 1000}, .focal_pixels = 500};
}

}  // namespace cairn::test
