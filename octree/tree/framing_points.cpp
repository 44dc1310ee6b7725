#include "octree/tree/framing_points.h"

#include "octree/tree/tree.h"

#include <algorithm>

namespace cairn {
namespace {

constexpr double max_outlier_fraction = 0.005;
constexpr double max_inner_fraction = 0.2;
constexpr std::size_t target_cell_count = 48;
constexpr double min_zoom_factor = 3;
constexpr std::size_t min_outline_point_count = 200;
constexpr double min_outline_coverage = 0.9;

struct SubtreeSummary {
    const Node* node = nullptr;
    double point_count = 0;
    bool has_unread_pages = false;
};

SubtreeSummary summarize_subtree(const Node& node) {
    SubtreeSummary subtree{&node, static_cast<double>(node.record.count), node.record.has_page};
    for (const Node* child : node.children) {
        if (child == nullptr) continue;
        const SubtreeSummary child_summary = summarize_subtree(*child);
        subtree.point_count += child_summary.point_count;
        subtree.has_unread_pages = subtree.has_unread_pages || child_summary.has_unread_pages;
    }
    return subtree;
}

/// A cell with an unread hierarchy page is appended in place of its unknown children.
void append_children(const SubtreeSummary& cell, std::vector<SubtreeSummary>& next_cells) {
    if (cell.node->record.has_page) next_cells.push_back(cell);
    for (const Node* child : cell.node->children) {
        if (child != nullptr) next_cells.push_back(summarize_subtree(*child));
    }
}

/// Descends level by level and drops the cells with the fewest points, while the remaining cells hold nearly all
/// points.
Box estimate_inlier_bounds(const Tree& tree) {
    std::vector<SubtreeSummary> cells{summarize_subtree(tree.get_root())};
    const double total_count =
        std::max(cells.front().point_count, static_cast<double>(tree.get_info().point_count.value_or(0)));
    double outlier_budget = total_count * max_outlier_fraction;
    double inner_point_count = 0;  // Points of inner nodes, which can be anywhere in their cells.
    while (cells.size() < target_cell_count) {
        std::vector<SubtreeSummary> next_cells;
        double dropped_count = 0;
        for (const SubtreeSummary& cell : cells) {
            if (!cell.node->record.is_count_estimated)
                inner_point_count += static_cast<double>(cell.node->record.count);
            if (cell.node->child_mask == 0 && !cell.node->record.has_page) dropped_count += cell.point_count;
            append_children(cell, next_cells);
        }
        const bool has_children =
            std::ranges::any_of(cells, [](const SubtreeSummary& subtree) { return subtree.node->child_mask != 0; });
        if (!has_children || dropped_count > outlier_budget || inner_point_count > total_count * max_inner_fraction)
            break;
        outlier_budget -= dropped_count;

        std::ranges::sort(next_cells, std::greater{}, [](const SubtreeSummary& subtree) {
            return std::pair(subtree.has_unread_pages, subtree.point_count);
        });
        while (next_cells.size() > 1 && !next_cells.back().has_unread_pages &&
               next_cells.back().point_count <= outlier_budget) {
            outlier_budget -= next_cells.back().point_count;
            next_cells.pop_back();
        }
        cells = std::move(next_cells);
    }
    Box inlier_bounds;
    for (const SubtreeSummary& cell : cells)
        inlier_bounds.expand(cell.node->record.key.get_bounds(tree.get_info().cube));
    return inlier_bounds;
}

std::vector<glm::dvec3> compute_unclipped_inlier_points(const Tree& tree) {
    const std::vector<glm::dvec3>& outline = tree.get_summary().outline;
    if (tree.get_summary().is_outline_exact) return outline;
    const Box outline_bounds = Box::from_points(outline);
    Box box = tree.get_info().bounds.intersect(tree.get_info().cube).empty() && !outline_bounds.empty()
                  ? outline_bounds
                  : tree.get_extent();

    if (const Box inlier_bounds =
            (tree.get_info().inlier_bounds.empty() ? estimate_inlier_bounds(tree) : tree.get_info().inlier_bounds)
                .intersect(box);
        !inlier_bounds.empty() && inlier_bounds.get_diagonal_length() * min_zoom_factor < box.get_diagonal_length()) {
        box = inlier_bounds;
    } else if (outline.size() >= min_outline_point_count &&
               outline_bounds.get_diagonal_length() > min_outline_coverage * box.get_diagonal_length()) {
        return outline;  // The corners of a bounding box are mostly empty.
    }
    const std::array corners = box.get_corners();
    return {corners.begin(), corners.end()};
}

std::vector<glm::dvec3> limit_to_clip(std::vector<glm::dvec3> points, const Clip& clip) {
    const Box full_bounds = Box::from_points(points);
    const Box clipped_bounds = full_bounds.intersect(clip.get_bounds());
    if (clipped_bounds.empty() || clipped_bounds == full_bounds) return points;
    const std::array corners = clipped_bounds.get_corners();
    return {corners.begin(), corners.end()};
}

}  // namespace

std::vector<glm::dvec3> compute_inlier_points(const Tree& tree, const Clip& clip) {
    return limit_to_clip(compute_unclipped_inlier_points(tree), clip);
}

std::vector<glm::dvec3> compute_framing_points(const Tree& tree, const Clip& clip) {
    std::vector<glm::dvec3> inlier_points = compute_inlier_points(tree, clip);
    const Box dense_bounds = Box::from_points(tree.get_dense_outline());
    const Box clipped_bounds = dense_bounds.intersect(clip.get_bounds());
    const bool has_region_clip = !clip.is_inverted && (clip.has_box() || !clip.polygon.empty());
    if (clipped_bounds.empty() || (has_region_clip && clipped_bounds != dense_bounds)) return inlier_points;
    // A sample of the root cannot resolve data that distant outliers confine to a few cells of its grid.
    if (Box::from_points(inlier_points).get_diagonal_length() * min_zoom_factor < clipped_bounds.get_diagonal_length())
        return inlier_points;
    return limit_to_clip(tree.get_dense_outline(), clip);
}

}  // namespace cairn
