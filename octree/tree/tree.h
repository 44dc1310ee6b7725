#pragma once

#include "octree/tree/dense_outline_estimator.h"
#include "octree/tree/tree_source.h"

#include <algorithm>
#include <array>
#include <deque>
#include <memory>
#include <vector>

namespace cairn {

struct Node {
    NodeRecord record;
    std::uint8_t child_mask = 0;
    bool has_content_error = false;
    bool has_page_error = false;
    std::uint64_t last_selected_generation = 0;  ///< The last `Streamer` request generation that selected this node.
    NodeContentPtr content;                      ///< Null unless the node is resident.
    std::array<Node*, 8> children{};

    bool needs_page() const { return record.has_page && !has_page_error; }

    /// Returns the cost of the node against the point budget.
    std::uint64_t get_cost() const { return has_content_error ? 0 : record.count; }
};

/// The loaded part of a source's hierarchy, and the resident node contents. Not thread-safe.
class Tree {
public:
    /// Tree coordinates are source coordinates multiplied by `axis_scale`.
    explicit Tree(TreeSourcePtr source, const glm::dvec3& axis_scale = glm::dvec3(1));
    Tree(const Tree&) = delete;
    Tree& operator=(const Tree&) = delete;

    const TreeSourcePtr& get_source() const { return source_; }
    const TreeInfo& get_info() const { return info_; }
    const glm::dvec3& get_axis_scale() const { return axis_scale_; }

    /// Returns the unit vector in tree coordinates along which height increases.
    const glm::dvec3& get_up() const { return up_; }
    /// Returns the rotation about the origin from tree coordinates to the scene, in which the camera is defined.
    const glm::dmat3& get_rotation() const { return rotation_; }
    void set_orientation(const glm::dvec3& up, const glm::dmat3& rotation) {
        up_ = up;
        rotation_ = rotation;
    }

    Node& get_root() { return nodes_.front(); }
    const Node& get_root() const { return nodes_.front(); }
    const TreeSummary& get_summary() const { return summary_; }
    const AttributeStatistics& get_statistics() const { return summary_.statistics; }

    /// Returns the cell of the node with `key`.
    OrientedBox get_cell(const NodeKey& key) const {
        const glm::dmat3 edges = root_cell_.edges * key.get_edge_fraction();
        return {root_cell_.origin + edges * glm::dvec3(key.cell), edges};
    }

    /// Returns the declared bounds, or the root cube if there are none, grown to contain every loaded point.
    const Box& get_extent() const { return summary_.extent; }

    /// See `DenseOutlineEstimator`.
    void update_dense_outline() { dense_outline_estimator_.update(*this); }
    const std::vector<glm::dvec3>& get_dense_outline() const { return dense_outline_estimator_.get_outline(); }

    /// Returns the declared point spacing of the root, or the measured spacing if that is much larger.
    double get_spacing() const { return std::max(info_.spacing, summary_.measured_spacing); }

    /// `records` must lie within the subtree of `node`.
    void add_page(Node& node, std::span<const NodeRecord> records);
    void add_content(Node& node, NodeContentPtr content);

    std::size_t count_failed_nodes() const;

private:
    TreeSourcePtr source_;
    glm::dvec3 axis_scale_;
    glm::dvec3 up_{0, 0, 1};
    glm::dmat3 rotation_{1};
    TreeInfo info_;
    OrientedBox root_cell_;
    std::deque<Node> nodes_;
    TreeSummary summary_;
    DenseOutlineEstimator dense_outline_estimator_;
};

}  // namespace cairn
