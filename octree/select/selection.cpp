#include "octree/select/selection.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <queue>

namespace cairn {
namespace {

/// The four side planes of a view. In perspective they meet at the eye, so they also cull what is behind the camera.
class Frustum {
public:
    static constexpr unsigned all_planes = 0b1111;
    static constexpr unsigned outside_flag = 0b10000;

    explicit Frustum(const View& view) {
        const glm::dvec2 half_extents = glm::dvec2(view.size) * (0.5 / view.focal_pixels);
        const std::array inward_normals{view.right, -view.right, view.up, -view.up};
        for (std::size_t plane = 0; plane < 4; ++plane) {
            const double half_extent = plane < 2 ? half_extents.x : half_extents.y;
            normals_[plane] =
                view.is_orthographic ? inward_normals[plane] : inward_normals[plane] + view.forward * half_extent;
            offsets_[plane] = view.is_orthographic ? half_extent : 0;
        }
    }

    /// Returns the planes of `plane_mask` that intersect the box, or `outside_flag`. `center` is relative to the eye.
    unsigned classify_box(const glm::dvec3& center, const glm::dvec3& half_size, unsigned plane_mask) const {
        for (unsigned remaining_mask = plane_mask; remaining_mask != 0; remaining_mask &= remaining_mask - 1) {
            const auto plane = static_cast<unsigned>(std::countr_zero(remaining_mask));
            const double distance = glm::dot(normals_[plane], center) + offsets_[plane];
            const double radius = glm::dot(glm::abs(normals_[plane]), half_size);
            if (distance < -radius) return outside_flag;
            if (distance > radius) plane_mask &= ~(1U << plane);
        }
        return plane_mask;
    }

private:
    std::array<glm::dvec3, 4> normals_{};
    std::array<double, 4> offsets_{};
};

/// The view in the coordinates of one tree.
struct TreeView {
    View view;
    Frustum frustum{view};
};

struct Candidate {
    SelectedNode selected_node;
    std::uint32_t tree_index = 0;
    unsigned plane_mask = Frustum::all_planes;  ///< The planes that the children must still be tested against.
};

class NodeSelector {
public:
    explicit NodeSelector(std::uint64_t budget) : budget_(budget) {}

    Selection select(std::span<const StyledTree> trees, const View& view) {
        select_roots(trees, view);
        while (!queue_.empty() && !selection_.is_budget_limited) {
            const Candidate candidate = candidates_[~static_cast<std::uint32_t>(queue_.top())];
            queue_.pop();
            const Node& node = *candidate.selected_node.node;
            if (node.get_cost() <= budget_ - used_budget_) {
                used_budget_ += node.get_cost();
                select_node(candidate);
            } else {
                selection_.is_budget_limited = true;
                if (node.record.is_count_estimated && candidate.selected_node.priority >= min_confirmed_priority_) {
                    selection_.tentative_node = candidate.selected_node;
                }
            }
        }
        return std::move(selection_);
    }

private:
    void select_roots(std::span<const StyledTree> trees, const View& view) {
        std::vector<Candidate> roots;
        double root_cost = 0;
        for (const auto& [tree, style] : trees) {
            Candidate root{{.tree = tree, .style = style, .node = &tree->get_root()},
                           static_cast<std::uint32_t>(tree_views_.size())};
            tree_views_.push_back({view.to_local(tree->get_rotation())});
            if (!evaluate_candidate(root, tree->get_info().cube, tree->get_spacing())) continue;
            roots.push_back(root);
            root_cost += static_cast<double>(tree->get_root().get_cost());
        }
        selection_.is_budget_limited = root_cost > static_cast<double>(budget_);
        selection_.root_fraction = selection_.is_budget_limited ? static_cast<double>(budget_) / root_cost : 1;
        used_budget_ = selection_.is_budget_limited ? budget_ : static_cast<std::uint64_t>(root_cost);
        for (const Candidate& root : roots) select_node(root);
    }

    /// Sets the priority and `plane_mask` of `candidate`. Returns false if `cell` is outside the frustum or the clip.
    bool evaluate_candidate(Candidate& candidate, const Box& cell, double spacing) const {
        const auto& [view, frustum] = tree_views_[candidate.tree_index];
        // Most data is much flatter than its octree cells.
        Box box = cell.intersect(candidate.selected_node.tree->get_extent());
        if (box.empty()) box = cell;
        const glm::dvec3 center = box.get_center() - view.eye;
        const glm::dvec3 half_size = box.size() * 0.5;
        candidate.plane_mask = frustum.classify_box(center, half_size, candidate.plane_mask);
        if (candidate.plane_mask == Frustum::outside_flag) return false;
        const Clip& clip = candidate.selected_node.style->filter.clip;
        if (clip.is_set() && clip.classify_overlap(cell) == Overlap::none) return false;

        double spacing_pixels = spacing * view.focal_pixels;
        if (view.is_orthographic) {
            // All nodes of a level have the same screen size, so prioritize the center of the image.
            const double off_axis_pixels = glm::length(glm::cross(center, view.forward)) * view.focal_pixels;
            spacing_pixels *= 0.75 + 0.25 * view.size.y / (view.size.y + off_axis_pixels);
        } else {
            // The added margin bounds the priority of the cells around the eye.
            spacing_pixels /=
                glm::length(glm::max(glm::abs(center) - half_size, 0.0)) + 0.25 * cell.get_max_edge_length();
        }
        candidate.selected_node.priority = static_cast<float>(spacing_pixels);
        return true;
    }

    void select_node(const Candidate& candidate) {
        const auto index = static_cast<std::uint32_t>(selection_.nodes.size());
        SelectedNode& selected_node = selection_.nodes.emplace_back(candidate.selected_node);
        const Node& node = *selected_node.node;
        selected_node.is_confirmed =
            selected_node.parent_index == SelectedNode::no_parent || selected_node.priority >= min_confirmed_priority_;
        if (node.needs_page()) min_confirmed_priority_ = std::max(min_confirmed_priority_, selected_node.priority / 2);
        if (node.child_mask == 0) return;

        OrientedBox first_child = selected_node.tree->get_cell(node.record.key);
        first_child.edges *= 0.5;
        const Box first_bounds = first_child.get_bounds();
        const double min_priority = selected_node.tree->get_info().traits.min_spacing_pixels;
        const double spacing = selected_node.tree->get_spacing() * node.record.key.get_edge_fraction() / 2;
        for (unsigned remaining_mask = node.child_mask; remaining_mask != 0; remaining_mask &= remaining_mask - 1) {
            const auto octant = static_cast<std::uint8_t>(std::countr_zero(remaining_mask));
            Candidate child{{.tree = selected_node.tree,
                             .style = selected_node.style,
                             .node = node.children[octant],
                             .parent_index = index,
                             .octant = octant},
                            candidate.tree_index,
                            candidate.plane_mask};
            const glm::dvec3 child_offset = first_child.get_corner(octant) - first_child.origin;
            if (!evaluate_candidate(child, {first_bounds.min + child_offset, first_bounds.max + child_offset},
                                    spacing)) {
                selected_node.culled_child_mask |= static_cast<std::uint8_t>(1U << octant);
            } else if (child.selected_node.priority >= min_priority) {
                enqueue(child);
            }
        }
    }

    /// Positive floats sort like their bit patterns. Ties go to the candidate that was enqueued first.
    void enqueue(const Candidate& candidate) {
        const auto candidate_index = static_cast<std::uint32_t>(candidates_.size());
        queue_.push(std::uint64_t{std::bit_cast<std::uint32_t>(candidate.selected_node.priority)} << 32U |
                    ~candidate_index);
        candidates_.push_back(candidate);
    }

    std::vector<TreeView> tree_views_;
    std::uint64_t budget_;
    std::uint64_t used_budget_ = 0;
    float min_confirmed_priority_ = 0;
    std::vector<Candidate> candidates_;
    std::priority_queue<std::uint64_t> queue_;
    Selection selection_;
};

}  // namespace

std::uint64_t Selection::get_loaded_cost() const {
    std::uint64_t cost = 0;
    for (const SelectedNode& selected_node : nodes)
        cost += selected_node.node->content ? selected_node.node->get_cost() : 0;
    return static_cast<std::uint64_t>(static_cast<double>(cost) * root_fraction);
}

Selection select_nodes(std::span<const StyledTree> trees, const View& view, std::uint64_t budget) {
    return NodeSelector(budget).select(trees, view);
}

}  // namespace cairn
