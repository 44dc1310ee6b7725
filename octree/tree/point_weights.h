#pragma once

#include "octree/tree/tree.h"

#include <array>
#include <unordered_map>
#include <vector>

namespace cairn {

/// The point counts of a hierarchy as first declared. They do not depend on the pages and nodes loaded since.
class DeclaredCounts {
public:
    /// Call before the record of `node` changes.
    void preserve_record(const Node& node) { original_records_.try_emplace(&node, node.record); }

    const NodeRecord& get_record(const Node& node) const {
        const auto it = original_records_.find(&node);
        return it != original_records_.end() ? it->second : node.record;
    }

private:
    std::unordered_map<const Node*, NodeRecord> original_records_;
};

/// The distribution of a node's descendants' points over the node's own points.
struct PointWeights {
    /// For each point of the node, the estimated number of descendants' points that it represents.
    std::vector<float> descendant_counts;
    /// The estimated number of points in the subtree of each child.
    std::array<double, 8> subtree_counts{};
};

/// `block` is the content of `node`, whose hierarchy page must be loaded; deeper pages are ignored. `subtree_count` is
/// the estimated number of points in `node` and its descendants, or 0 if unknown.
PointWeights compute_point_weights(const Node& node, const PointBlock& block, double subtree_count,
                                   const DeclaredCounts& declared_counts);

}  // namespace cairn
