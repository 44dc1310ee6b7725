#pragma once

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/vec3.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <span>

namespace cairn {

inline bool is_finite(const glm::dvec3& point) {
    return std::isfinite(point.x) && std::isfinite(point.y) && std::isfinite(point.z);
}

/// An axis-aligned bounding box in world coordinates. Empty by default.
struct Box {
    glm::dvec3 min{std::numeric_limits<double>::infinity()};
    glm::dvec3 max{-std::numeric_limits<double>::infinity()};

    static Box from_points(std::span<const glm::dvec3> points) {
        Box box;
        for (const glm::dvec3& point : points) box.expand(point);
        return box;
    }

    bool empty() const { return !(min.x <= max.x && min.y <= max.y && min.z <= max.z); }
    glm::dvec3 size() const { return max - min; }
    glm::dvec3 get_center() const { return (min + max) * 0.5; }
    double get_diagonal_length() const { return glm::length(size()); }
    double get_max_edge_length() const { return std::max({size().x, size().y, size().z}); }

    /// `index` uses the octant numbering, 4x + 2y + z.
    glm::dvec3 get_corner(unsigned index) const {
        return {(index & 4U) != 0 ? max.x : min.x, (index & 2U) != 0 ? max.y : min.y,
                (index & 1U) != 0 ? max.z : min.z};
    }

    std::array<glm::dvec3, 8> get_corners() const {
        return {get_corner(0), get_corner(1), get_corner(2), get_corner(3),
                get_corner(4), get_corner(5), get_corner(6), get_corner(7)};
    }

    void expand(const glm::dvec3& point) { expand(Box{point, point}); }
    void expand(const Box& other) {
        min = glm::min(min, other.min);
        max = glm::max(max, other.max);
    }

    Box intersect(const Box& other) const { return {glm::max(min, other.min), glm::min(max, other.max)}; }
    bool contains(const glm::dvec3& point) const { return !intersect({point, point}).empty(); }

    bool operator==(const Box&) const = default;
};

}  // namespace cairn
