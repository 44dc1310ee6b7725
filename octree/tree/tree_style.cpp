#include "octree/tree/tree_style.h"

#include <algorithm>

namespace cairn {

TreeStyle make_tree_style(const Tree& tree, std::string display_attribute, const PointFilter& filter,
                          std::span<const std::string> extra_attributes) {
    const TreeInfo& info = tree.get_info();
    TreeStyle style{info.get_applicable_filter(filter).with_rounding_tolerance(info.attributes),
                    {std::move(display_attribute), tree.get_axis_scale()}};
    style.filter.clip = filter.clip.with_axis_scale(tree.get_axis_scale());
    if (info.traits.is_clipped_on_decode) style.decode_options.clip = style.filter.clip;

    std::vector<std::string>& filter_attributes = style.decode_options.filter_attributes;
    filter_attributes = style.filter.get_filtered_attributes();
    for (const std::string& name : extra_attributes) {
        if (find_attribute(info.attributes, name) != nullptr && std::ranges::count(filter_attributes, name) == 0)
            filter_attributes.push_back(name);
    }
    std::ranges::sort(filter_attributes);
    return style;
}

std::vector<Tree*> list_trees(std::span<const StyledTree> styled_trees) {
    std::vector<Tree*> trees(styled_trees.size());
    std::ranges::transform(styled_trees, trees.begin(), &StyledTree::tree);
    return trees;
}

}  // namespace cairn
