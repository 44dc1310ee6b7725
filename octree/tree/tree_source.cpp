#include "octree/tree/tree_source.h"

#include "octree/core/error.h"

#include <algorithm>
#include <cmath>

namespace cairn {
namespace {

std::string format_node_key(const NodeKey& key) {
    return fmt::format("{}-{}-{}-{}", key.level, key.cell.x, key.cell.y, key.cell.z);
}

}  // namespace

glm::dvec3 TreeInfo::get_inlier_center() const {
    if (!inlier_bounds.empty()) return inlier_bounds.get_center();
    return (bounds.empty() ? cube : bounds).get_center();
}

double TreeInfo::get_element_size() const {
    return std::max({glm::length(element_edges[0]), glm::length(element_edges[1]), glm::length(element_edges[2])});
}

TreeSource::TreeSource(TreeInfo info) : info_(std::move(info)) {
    if (info_.cube.empty() || !std::isfinite(info_.cube.get_diagonal_length())) {
        const auto& [min, max] = info_.cube;
        throw_error(DiagnosticCode::corrupt_data,
                    "invalid bounding box: min is ({}, {}, {}) and max is ({}, {}, {}) (expected finite values with "
                    "min <= max)",
                    min.x, min.y, min.z, max.x, max.y, max.z);
    }
    if (!std::isfinite(info_.bounds.get_diagonal_length())) info_.bounds = {};

    // A single point, or a planar cloud in an old format, has a bounding box with zero thickness.
    const double edge_length = info_.cube.get_max_edge_length() > 0 ? info_.cube.get_max_edge_length() : 1;
    for (int axis = 0; axis < 3; ++axis) {
        if (info_.cube.size()[axis] == 0) info_.cube.max[axis] += edge_length;
    }
    constexpr double default_grid_resolution = 128;
    if (!std::isfinite(info_.spacing) || info_.spacing <= 0) info_.spacing = edge_length / default_grid_resolution;
}

void TreeSource::register_page(const NodeRecord& node) const {
    if (node.range.size == 0) return;
    const std::scoped_lock lock(page_mutex_);
    const NodeKey& owner = page_owners_.try_emplace(node.range.offset, node.key).first->second;
    if (owner != node.key) {
        throw_error(DiagnosticCode::corrupt_data, "corrupt hierarchy: the page at byte {} belongs to another node, {}",
                    node.range.offset, format_node_key(owner));
    }
}

void check_page(const NodeKey& page_key, std::span<const NodeRecord> records) {
    for (const NodeRecord& record : records) {
        if (record.key.level > NodeKey::max_level) {
            throw_error(DiagnosticCode::limit_exceeded, "the hierarchy is {} levels deep (maximum {})",
                        record.key.level, NodeKey::max_level);
        }
        if (!record.key.is_within(page_key)) {
            throw_error(DiagnosticCode::corrupt_data,
                        "corrupt hierarchy page: node {} is outside the subtree of node {}",
                        format_node_key(record.key), format_node_key(page_key));
        }
        if (record.key == page_key && record.has_page) {
            throw_error(DiagnosticCode::corrupt_data, "corrupt hierarchy page: the page of node {} refers to itself",
                        format_node_key(page_key));
        }
    }
}

std::vector<NodeRecord> read_page(const TreeSource& source, const NodeRecord& node, const Bytes& bytes) {
    source.register_page(node);
    std::vector<NodeRecord> records = source.decode_page(node, bytes);
    check_page(node.key, records);
    return records;
}

DeferredRead start_node_read(const TreeSource& source, const NodeRecord& node, const std::stop_token& stop_token) {
    const DataLocation location = source.locate_content(node);
    if (!location.resource) return [] { return Bytes{}; };
    return with_length_check(start_read(*location.resource, location.range, stop_token), location.range);
}

std::string describe_node(const DataLocation& location, const NodeKey& key) {
    std::string node_name = "node " + format_node_key(key);
    if (!location.resource) return node_name;
    return location.range ? fmt::format("{}, {}", location.resource->get_name(), node_name)
                          : location.resource->get_name();
}

}  // namespace cairn
