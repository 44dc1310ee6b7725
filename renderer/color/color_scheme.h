#pragma once

#include "octree/tree/value_distribution.h"
#include "renderer/color/category_table.h"

namespace cairn {

/// Color modes that are not attribute names. `color_mode_auto` selects the first non-constant one of RGB, elevation and
/// the other attributes.
inline constexpr std::string_view color_mode_auto = "auto";
inline constexpr std::string_view color_mode_elevation = "elevation";
inline constexpr std::string_view color_mode_flat = "flat";

/// Color maps that are not ramps. `color_map_auto` depends on the attribute.
inline constexpr std::string_view color_map_auto = "auto";
inline constexpr std::string_view color_map_categorical = "categorical";

/// The user's color settings.
struct ColorScheme {
    std::string mode{color_mode_auto};
    std::string map_name{color_map_auto};
    Interval range{};  ///< Value range of the legend's ramp. Empty selects the default range.
    CategoryTable category_table{};
    std::optional<Rgb> background = default_background;  ///< `std::nullopt` if transparent.
    Rgb flat_color = neutral_gray;
    Rgb missing_color = neutral_gray;
};

/// Returns true if `mode` applies to any tree, whatever its attributes.
bool is_universal_color_mode(std::string_view mode);

/// Returns the attribute that the blocks of `tree` must load for `mode`. Empty if `mode` needs none or `tree` lacks it.
std::string select_display_attribute(const Tree& tree, std::string_view mode);

/// Where the colors of a tree come from.
enum class ColorSource : std::uint8_t {
    stored_rgb,
    normals,
    attribute,  ///< The display attribute of its style.
    elevation,
    flat,
    missing,  ///< The tree has no RGB, and others show theirs.
    fog,      ///< The fog's own color map.
};

/// Returns one element for each of `trees`.
std::vector<ColorSource> select_color_sources(std::span<const StyledTree> trees, std::string_view mode);

/// Returns true if one of `trees` is a point cloud that shows its own RGB.
bool shows_stored_rgb(std::span<const StyledTree> trees, std::string_view mode);

/// Returns the classes present in the points loaded so far.
std::bitset<256> collect_classes(std::span<Tree* const> trees);

}  // namespace cairn
