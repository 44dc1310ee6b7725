#pragma once

#include <glm/geometric.hpp>
#include <glm/vec3.hpp>

#include <array>
#include <string_view>

namespace cairn {

class Tree;

/// The names of the coordinates in `AttributeStatistics`.
inline constexpr std::array<std::string_view, 3> coordinate_attributes{"x", "y", "z"};

/// Measures heights in tree coordinates.
struct ElevationAxis {
    glm::dvec3 up{0, 0, 1};
    double zero_level = 0;  ///< The distance along `up` from the origin to elevation 0.

    /// Uses `tree.get_up()`. For geocentric data, elevation 0 is on the WGS 84 ellipsoid.
    static ElevationAxis from_tree(const Tree& tree);

    double get_elevation(const glm::dvec3& position) const { return glm::dot(position, up) - zero_level; }
    bool operator==(const ElevationAxis&) const = default;
};

}  // namespace cairn
