#pragma once

#include "octree/select/view.h"
#include "octree/tree/tree_style.h"

#include <span>
#include <vector>

namespace cairn {

struct SelectedNode {
    static constexpr std::uint32_t no_parent = ~0U;

    Tree* tree = nullptr;
    const TreeStyle* style = nullptr;
    Node* node = nullptr;
    std::uint32_t parent_index = no_parent;  ///< Index into `Selection::nodes`.
    float priority = 0;                      ///< Approximate spacing of the node on screen, in pixels.
    std::uint8_t octant = 0;
    std::uint8_t culled_child_mask = 0;  ///< Mask of the children outside the frustum or the clip.
    /// False if nodes on an unread hierarchy page could displace this node from the budget.
    bool is_confirmed = true;
};

/// The nodes to draw for a view, whether or not they are loaded.
struct Selection {
    /// In descending priority; a parent precedes its children.
    std::vector<SelectedNode> nodes;
    /// The node that exceeded the budget, if its count is only an estimate. Loading the node gives the exact count.
    std::optional<SelectedNode> tentative_node;
    /// The fraction of each root that may be drawn. Below 1 if the roots alone exceed the budget.
    double root_fraction = 1;
    bool is_budget_limited = false;

    /// Returns the total cost of the loaded nodes. With replacing refinement, less than this is drawn.
    std::uint64_t get_loaded_cost() const;
};

/// Selects every visible root, then nodes in descending screen size until one would exceed `budget`. Never blocks.
Selection select_nodes(std::span<const StyledTree> trees, const View& view, std::uint64_t budget);

}  // namespace cairn
