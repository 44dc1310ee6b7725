#include "octree/tree/dense_outline_estimator.h"

#include "octree/core/octant.h"
#include "octree/points/dense_outline.h"
#include "octree/tree/tree.h"

#include <glm/vector_relational.hpp>

#include <algorithm>

namespace cairn {
namespace {

using CountNode = DenseOutlineEstimator::CountNode;

/// A cell with no more positions is not subdivided, because some of its octants would have none by chance.
constexpr std::size_t max_undivided_position_count = 16;
/// If a larger fraction of the points is in cells without a position, the root does not represent the tree.
constexpr double max_unsampled_fraction = 0.1;

/// Multiplies the count of each node with an unread page by `unread_factor`, to include its unknown descendants.
CountNode copy_counts(const Node& node, unsigned octant, double unread_factor) {
    const auto point_count = static_cast<double>(node.record.count);
    CountNode counts{octant, node.record.has_page ? std::max(point_count, 1.0) * unread_factor : point_count};
    for (unsigned child_octant = 0; const Node* child : node.children) {
        if (child != nullptr) counts.children.push_back(copy_counts(*child, child_octant, unread_factor));
        ++child_octant;
    }
    return counts;
}

double sum_subtree_counts(const CountNode& node) {
    double point_count = node.point_count;
    for (const CountNode& child : node.children) point_count += sum_subtree_counts(child);
    return point_count;
}

/// Attributes the points that the known nodes do not account for to the nodes with unread pages.
CountNode estimate_counts(const Tree& tree) {
    const double read_count = sum_subtree_counts(copy_counts(tree.get_root(), 0, 0));
    const double unread_count = sum_subtree_counts(copy_counts(tree.get_root(), 0, 1)) - read_count;
    const double remaining_count = static_cast<double>(tree.get_info().point_count.value_or(0)) - read_count;
    return copy_counts(tree.get_root(), 0, std::max(remaining_count / std::max(unread_count, 1.0), 1.0));
}

/// Divides the count of each node evenly among the positions in its cell. Returns the count of the cells without any.
double distribute_counts(const CountNode& node, const NodeKey& key, const Box& cube,
                         std::span<WeightedPosition> sample) {
    if (sample.empty()) return sum_subtree_counts(node);
    const bool is_divided = sample.size() > max_undivided_position_count;
    const double point_count = is_divided ? node.point_count : sum_subtree_counts(node);
    for (WeightedPosition& entry : sample) entry.weight += point_count / static_cast<double>(sample.size());
    if (!is_divided) return 0;
    const glm::dvec3 center = key.get_bounds(cube).get_center();
    double unsampled_count = 0;
    for (const CountNode& child : node.children) {
        const NodeKey child_key = key.get_child(child.octant);
        const auto outside = std::ranges::partition(sample, [&](const WeightedPosition& entry) {
            return glm::greaterThanEqual(entry.position, center) == glm::bvec3(decode_octant(child.octant));
        });
        unsampled_count += distribute_counts(child, child_key, cube, sample.first(sample.size() - outside.size()));
        sample = outside;
    }
    return unsampled_count;
}

}  // namespace

void DenseOutlineEstimator::update(const Tree& tree) {
    if (is_done_) return;
    for (const glm::dvec3& point : tree.get_info().dense_outline) outline_.push_back(point * tree.get_axis_scale());
    is_done_ = !outline_.empty() || tree.get_summary().is_outline_exact;
    if (is_done_ || tree.get_root().needs_page()) return;
    if (!has_counts_) counts_ = estimate_counts(tree);
    has_counts_ = true;
    if (tree.get_summary().outline.empty()) return;

    counts_.point_count = static_cast<double>(tree.get_root().record.count);  // It may have been an estimate.
    std::vector<WeightedPosition> sample;
    for (const glm::dvec3& position : tree.get_summary().outline) sample.push_back({position, 0});
    if (distribute_counts(counts_, {}, tree.get_info().cube, sample) <=
        max_unsampled_fraction * sum_subtree_counts(counts_))
        outline_ = compute_dense_outline(std::move(sample));
    counts_ = {};
    is_done_ = true;
}

}  // namespace cairn
