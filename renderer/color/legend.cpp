#include "renderer/color/legend.h"

#include "octree/points/distance_metric.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace cairn {
namespace {

constexpr std::string_view diverging_map_name = "diverging";

/// Returns the attributes by whose values `trees` are colored. The first one is that of the legend.
std::vector<std::string> list_mapped_attributes(std::span<const StyledTree> trees, std::string_view mode) {
    const std::vector<ColorSource> sources = select_color_sources(trees, mode);
    std::vector<std::string> attributes;
    for (std::size_t i = 0; i < trees.size(); ++i) {
        const std::string& attribute = trees[i].style->get_display_attribute();
        if (sources[i] == ColorSource::attribute && std::ranges::count(attributes, attribute) == 0)
            attributes.push_back(attribute);
    }
    if (std::ranges::count(sources, ColorSource::elevation) > 0) attributes.emplace_back(elevation_attribute);
    return attributes;
}

/// Returns the trees that are colored by `attribute`, or all if none is, as while blocks are being reloaded.
std::vector<StyledTree> select_mapped_trees(std::span<const StyledTree> trees, std::string_view attribute,
                                            std::string_view mode) {
    const std::vector<ColorSource> sources = select_color_sources(trees, mode);
    const ColorSource source = attribute == elevation_attribute ? ColorSource::elevation : ColorSource::attribute;
    std::vector<StyledTree> mapped_trees;
    for (std::size_t i = 0; i < trees.size(); ++i) {
        const std::array display_attribute{Attribute{trees[i].style->get_display_attribute()}};
        if (sources[i] == source &&
            (source == ColorSource::elevation || find_attribute(display_attribute, attribute) != nullptr))
            mapped_trees.push_back(trees[i]);
    }
    return mapped_trees.empty() ? std::vector(trees.begin(), trees.end()) : mapped_trees;
}

std::string get_attribute_unit(const Tree& tree, std::string_view attribute_name) {
    if (attribute_name == elevation_attribute) {
        const CoordinateSystem& coordinate_system = tree.get_info().coordinate_system;
        CoordinateSystem vertical_system = coordinate_system;
        if (coordinate_system.vertical_unit.meters_per_unit > 0) {
            vertical_system.horizontal_unit = coordinate_system.vertical_unit;
            vertical_system.is_geographic = false;
        }
        const bool is_known = vertical_system.is_geographic || vertical_system.horizontal_unit.meters_per_unit > 0;
        return is_known ? DistanceMetric(vertical_system).get_unit() : "";
    }
    const Attribute* attribute = find_attribute(tree.get_info().attributes, attribute_name);
    if (attribute == nullptr) return {};
    // Some formats copy the 16-bit angle of LAS 1.4 without its scale.
    if (attribute->name == "scan_angle")
        return attribute->type != ScalarType::int16 || attribute->scale != 1 ? "°" : "";
    return attribute->name == "gps_time" ? "s" : "";
}

Palette select_ramp(std::string_view attribute, const ColorScheme& scheme) {
    // On a transparent background a named ramp is used in full, because the final background is unknown.
    if (const Palette* ramp = find_ramp(scheme.map_name))
        return scheme.background ? fit_ramp_to_background(*ramp, *scheme.background) : *ramp;
    return fit_ramp_to_background(*find_ramp(attribute == "intensity" ? "gray" : "viridis"),
                                  scheme.background.value_or(default_background));
}

Interval select_ramp_range(const Interval& typical_range, const ColorScheme& scheme) {
    if (!scheme.range.empty()) return scheme.range;
    if (scheme.map_name != diverging_map_name || typical_range.empty()) return typical_range;
    const double magnitude = std::max(std::abs(typical_range.low), std::abs(typical_range.high));
    return {-magnitude, magnitude};
}

/// Returns true if `attribute` is categorical, provided that its values are integers.
bool prefers_categories(std::string_view attribute, const ColorScheme& scheme) {
    if (attribute == elevation_attribute) return false;
    if (attribute == class_attribute || scheme.map_name == color_map_categorical) return true;
    return scheme.map_name == color_map_auto && scheme.range.empty() &&
           (has_label_name(attribute) || scheme.category_table.select_for_attribute(attribute).styles);
}

/// Leaves `unit` and `categories` empty.
Legend make_attribute_legend(std::span<const StyledTree> trees, std::string_view attribute, ColorScheme scheme) {
    const std::vector<std::string> mapped_attributes = list_mapped_attributes(trees, scheme.mode);
    const std::vector<StyledTree> mapped_trees = select_mapped_trees(trees, attribute, scheme.mode);
    // Layers may spell the legend's attribute differently.
    if (mapped_attributes.empty() ||
        find_attribute(std::array{Attribute{mapped_attributes.front()}}, attribute) == nullptr)
        scheme.range = {};

    const bool is_label = prefers_categories(attribute, scheme);
    Legend legend{std::string(attribute), {}, {}, estimate_distribution(mapped_trees, attribute, {true, is_label})};
    ValueDistribution& distribution = legend.distribution;
    if (distribution.typical_range.empty() && distribution.pending_nodes.empty()) {
        distribution = estimate_distribution(mapped_trees, attribute, {false, is_label});
        distribution.value_counts.clear();
    }
    if (is_label && (distribution.is_integer || attribute == class_attribute)) {
        legend.scale.category_palette = {scheme.category_table.select_for_attribute(attribute),
                                         attribute == class_attribute};
    } else {
        legend.scale = {select_ramp(attribute, scheme), select_ramp_range(distribution.typical_range, scheme)};
    }
    return legend;
}

std::vector<std::int64_t> list_categories(std::span<const StyledTree> trees, const Legend& legend) {
    std::set<std::int64_t> categories;
    for (const auto& [value, count] : legend.distribution.value_counts) categories.insert(to_category(value));
    for (const auto& [tree, style] : trees) {
        if (legend.attribute != class_attribute || style->filter.clip.is_set() || !style->filter.ranges.empty()) break;
        // A class can be too rare for the sample.
        const std::bitset<256>& classes = tree->get_statistics().get_classes();
        for (std::size_t class_id = 0; class_id < classes.size(); ++class_id) {
            if (classes[class_id] && (!style->filter.classes || (*style->filter.classes)[class_id]))
                categories.insert(static_cast<std::int64_t>(class_id));
        }
    }
    return {categories.begin(), categories.end()};
}

void append_pending_nodes(const ValueDistribution& distribution, Selection& selection) {
    // Typical of a root that fills the view, so that the sample's nodes load before finer ones.
    constexpr double root_priority = 64;
    for (const auto& [styled_tree, node] : distribution.pending_nodes) {
        selection.nodes.push_back(
            {.tree = styled_tree.tree,
             .style = styled_tree.style,
             .node = node,
             .priority = static_cast<float>(root_priority * node->record.key.get_edge_fraction())});
    }
}

}  // namespace

std::optional<Legend> make_legend(std::span<const StyledTree> trees, const ColorScheme& scheme) {
    const std::vector<std::string> attributes = list_mapped_attributes(trees, scheme.mode);
    if (attributes.empty()) return std::nullopt;
    Legend legend = make_attribute_legend(trees, attributes.front(), scheme);
    if (legend.distribution.typical_range.empty()) return std::nullopt;
    for (const StyledTree& styled_tree : select_mapped_trees(trees, legend.attribute, scheme.mode)) {
        if (legend.unit.empty()) legend.unit = get_attribute_unit(*styled_tree.tree, legend.attribute);
    }
    if (!legend.scale.ramp) legend.categories = list_categories(trees, legend);
    return legend;
}

ColorScale make_color_scale(std::span<const StyledTree> trees, std::string_view attribute, const ColorScheme& scheme) {
    return make_attribute_legend(trees, attribute, scheme).scale;
}

Selection select_color_sample_nodes(std::span<const StyledTree> trees, const ColorScheme& scheme, bool counts_classes) {
    Selection selection;
    for (const std::string& attribute : list_mapped_attributes(trees, scheme.mode))
        append_pending_nodes(make_attribute_legend(trees, attribute, scheme).distribution, selection);
    if (counts_classes) append_pending_nodes(estimate_class_counts(trees), selection);
    return selection;
}

ValueDistribution estimate_class_counts(std::span<const StyledTree> trees) {
    return estimate_distribution(trees, class_attribute, {.counts_values = true, .is_detailed = true});
}

}  // namespace cairn
