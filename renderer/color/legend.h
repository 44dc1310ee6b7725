#pragma once

#include "octree/select/selection.h"
#include "renderer/color/color_scheme.h"

namespace cairn {

/// Maps the values of one attribute to colors.
struct ColorScale {
    std::optional<Palette> ramp{};  ///< `std::nullopt` if `category_palette` applies.
    Interval range{};               ///< The values at the ends of `ramp`. Empty until points have been loaded.
    CategoryPalette category_palette{};

    bool operator==(const ColorScale&) const = default;
};

struct Legend {
    std::string attribute;  ///< May be `elevation_attribute`.
    std::string unit;       ///< Empty if unknown.
    ColorScale scale;
    ValueDistribution distribution;          ///< Of the points that pass the filters, or of all if none is known to.
    std::vector<std::int64_t> categories{};  ///< The values that are present and pass the filters, in ascending order.
};

/// Returns the legend of the attribute to which the map and range of `scheme` apply. Returns nullopt if no tree is
/// colored by value, or if no points have been loaded.
std::optional<Legend> make_legend(std::span<const StyledTree> trees, const ColorScheme& scheme);

/// Returns the scale for `attribute`, which all `trees` share so that colors match across layer boundaries.
ColorScale make_color_scale(std::span<const StyledTree> trees, std::string_view attribute, const ColorScheme& scheme);

/// Returns the nodes that must be loaded, whether or not they are in view, before the color scales of `trees` are
/// final. With `counts_classes`, includes those for the unfiltered class counts.
Selection select_color_sample_nodes(std::span<const StyledTree> trees, const ColorScheme& scheme, bool counts_classes);

/// Returns the number of points in each class, without filters.
ValueDistribution estimate_class_counts(std::span<const StyledTree> trees);

}  // namespace cairn
