#pragma once

#include <glm/mat3x3.hpp>
#include <glm/vec3.hpp>

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace cairn {

/// The direction in a data set's coordinates along which height increases.
enum class UpAxis : std::uint8_t {
    x,
    y,
    z,
    negative_x,
    negative_y,
    negative_z,
    geocentric,  ///< The normal of the WGS 84 ellipsoid, for Earth-centered coordinates in meters.
};

/// Indexed by `UpAxis`.
inline constexpr std::array<std::string_view, 7> up_axis_names{"x", "y", "z", "-x", "-y", "-z", "geocentric"};

/// The values of `UpAxis` that a user can choose.
inline constexpr std::array selectable_up_axes{UpAxis::x,          UpAxis::y,          UpAxis::z,
                                               UpAxis::negative_x, UpAxis::negative_y, UpAxis::negative_z};

constexpr std::string_view get_up_axis_name(UpAxis up_axis) {
    return up_axis_names[static_cast<std::size_t>(up_axis)];
}

/// Returns 0, 1 or 2 for the x, y or z coordinate. Returns 2 for `UpAxis::geocentric`.
constexpr int get_coordinate_index(UpAxis up_axis) {
    return up_axis == UpAxis::geocentric ? 2 : static_cast<int>(up_axis) % 3;
}

/// Parses "auto", which yields `std::nullopt`, or the name of one of `selectable_up_axes`. Throws for other text.
std::optional<UpAxis> parse_up_axis(std::string_view text);

/// Returns the right-handed unit vectors east, north and up as columns. `position` matters only if `up_axis` is
/// geocentric.
glm::dmat3 compute_level_axes(UpAxis up_axis, const glm::dvec3& position);

/// Returns the signed coordinate along `up_axis`, or the height above the ellipsoid if it is geocentric.
double compute_height(UpAxis up_axis, const glm::dvec3& position);

}  // namespace cairn
