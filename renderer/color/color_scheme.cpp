#include "renderer/color/color_scheme.h"

#include "octree/tree/elevation.h"

#include <algorithm>

namespace cairn {
namespace {

/// An alias applies only if no attribute has that name.
constexpr auto attribute_aliases = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"return", "return_number"},
    {"source", "point_source_id"},
    {"time", "gps_time"},
});

bool is_elevation_constant(const Tree& tree) {
    for (int axis = 0; axis < 3; ++axis) {
        if (tree.get_up()[axis] != 0 && !tree.get_statistics().is_known_constant(coordinate_attributes[axis]))
            return false;
    }
    return true;
}

std::string find_first_varying_attribute(const Tree& tree) {
    const AttributeStatistics& statistics = tree.get_statistics();
    const std::vector<Attribute>& attributes = tree.get_info().attributes;
    const bool has_rgb = has_color(attributes);
    if ((!has_rgb || statistics.is_rgb_blank()) && is_elevation_constant(tree) &&
        tree.get_info().traits.supports_attributes) {
        for (const Attribute& attribute : attributes) {
            if (std::ranges::count(color_channels, attribute.name) == 0 &&
                !statistics.is_known_constant(attribute.name))
                return attribute.name;
        }
    }
    // Keep loading RGB even if it is blank so far, because deeper nodes may contain colors.
    return std::string(has_rgb ? rgb_attribute : "");
}

bool has_informative_rgb(const StyledTree& styled_tree) {
    return styled_tree.tree->get_info().traits.supports_attributes &&
           styled_tree.style->get_display_attribute() == rgb_attribute &&
           !styled_tree.tree->get_statistics().is_rgb_blank();
}

/// Returns the source of a tree that is shown alone.
ColorSource select_own_color_source(const StyledTree& styled_tree, std::string_view mode) {
    const ContentTraits& traits = styled_tree.tree->get_info().traits;
    const std::string& attribute = styled_tree.style->get_display_attribute();
    if (traits.uses_fog_settings) return ColorSource::fog;
    if (attribute.empty()) return mode == color_mode_flat ? ColorSource::flat : ColorSource::elevation;
    if (attribute == normals_attribute) return ColorSource::normals;
    if (attribute != rgb_attribute && traits.supports_attributes) return ColorSource::attribute;
    const bool is_blank = mode == color_mode_auto && styled_tree.tree->get_statistics().is_rgb_blank();
    return is_blank ? ColorSource::elevation : ColorSource::stored_rgb;
}

}  // namespace

std::string select_display_attribute(const Tree& tree, std::string_view mode) {
    const std::vector<Attribute>& attributes = tree.get_info().attributes;
    if (mode == color_mode_elevation) return {};
    if (mode == color_mode_auto) return find_first_varying_attribute(tree);
    if (mode == rgb_attribute) return std::string(has_color(attributes) ? mode : "");
    if (mode == normals_attribute) return std::string(has_normals(attributes) ? mode : "");
    const Attribute* attribute = find_attribute(attributes, mode);
    for (const auto& [alias, name] : attribute_aliases) {
        if (attribute == nullptr && mode == alias) attribute = find_attribute(attributes, name);
    }
    return attribute == nullptr ? "" : attribute->name;
}

bool is_universal_color_mode(std::string_view mode) {
    return mode == color_mode_auto || mode == color_mode_elevation || mode == color_mode_flat;
}

bool shows_stored_rgb(std::span<const StyledTree> trees, std::string_view mode) {
    return (mode == color_mode_auto || mode == rgb_attribute) && std::ranges::any_of(trees, has_informative_rgb);
}

std::vector<ColorSource> select_color_sources(std::span<const StyledTree> trees, std::string_view mode) {
    const bool is_rgb_shown = shows_stored_rgb(trees, mode);
    std::vector<ColorSource> sources(trees.size());
    std::ranges::transform(trees, sources.begin(), [&](const StyledTree& styled_tree) {
        const bool lacks_rgb = styled_tree.tree->get_info().traits.supports_attributes &&
                               (styled_tree.style->get_display_attribute() != rgb_attribute ||
                                styled_tree.tree->get_statistics().is_rgb_blank());
        return is_rgb_shown && lacks_rgb ? ColorSource::missing : select_own_color_source(styled_tree, mode);
    });
    return sources;
}

std::bitset<256> collect_classes(std::span<Tree* const> trees) {
    std::bitset<256> classes;
    for (const Tree* tree : trees) classes |= tree->get_statistics().get_classes();
    return classes;
}

}  // namespace cairn
