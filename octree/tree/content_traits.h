#pragma once

#include <cstdint>
#include <string_view>

namespace cairn {

enum class Refinement : std::uint8_t {
    additive,   ///< A node is drawn together with its ancestors.
    replacing,  ///< A node replaces its parent within its octant.
};

/// The properties of a kind of node content that generic code depends on.
struct ContentTraits {
    Refinement refinement = Refinement::additive;
    double min_spacing_pixels = 0;      ///< A node whose spacing on screen is smaller adds no visible detail.
    double bytes_per_primitive = 0;     ///< Memory per unit of `NodeContent::get_cost`, including overhead.
    std::string_view element_name{};    ///< What the source stores, in the plural.
    std::string_view primitive_name{};  ///< What is drawn, in the plural.

    bool supports_attributes = false;   ///< Elements can be filtered and colored by any of their attributes.
    bool is_clipped_on_decode = false;  ///< A clip is applied when a node is decoded, rather than when it is drawn.
    bool has_signed_distances = false;  ///< The first attribute of a record is a distance that is negative inside.
    bool uses_point_settings = false;   ///< Point size, blending and eye-dome lighting apply.
    bool uses_fog_settings = false;
};

}  // namespace cairn
