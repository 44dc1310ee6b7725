#pragma once

#include "octree/tree/tree.h"

namespace cairn {

/// The display settings of a layer, resolved for one tree.
struct TreeStyle {
    PointFilter filter;  ///< In tree coordinates, with only the conditions that apply to the tree.
    DecodeOptions decode_options;

    const std::string& get_display_attribute() const { return decode_options.display_attribute; }

    /// Returns true if `node` is not loaded, or was decoded with options that do not suffice for this style.
    bool needs_content(const Node& node) const {
        return node.record.has_content && !node.has_content_error &&
               !(node.content && node.content->satisfies_options(decode_options));
    }
};

/// `filter` is in source coordinates. `extra_attributes` are loaded as if `filter` tested them.
TreeStyle make_tree_style(const Tree& tree, std::string display_attribute, const PointFilter& filter,
                          std::span<const std::string> extra_attributes);

/// A tree and the style to draw it with. Owns neither.
struct StyledTree {
    Tree* tree = nullptr;
    const TreeStyle* style = nullptr;
};

std::vector<Tree*> list_trees(std::span<const StyledTree> styled_trees);

}  // namespace cairn
