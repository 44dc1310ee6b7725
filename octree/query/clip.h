#pragma once

#include "octree/core/box.h"
#include "octree/core/interval.h"

#include <glm/vec2.hpp>

#include <cstdint>
#include <vector>

namespace cairn {

enum class Overlap : std::uint8_t { none, partial, full };

/// A rotation about the z axis.
struct YawRotation {
    glm::dvec2 x_axis{1, 0};  ///< The cosine and sine of the angle.
    /// The length of one x unit divided by that of one y unit. 1 except for geographic coordinates.
    double aspect_ratio = 1;

    static YawRotation from_radians(double radians, double aspect_ratio = 1) {
        return {{std::cos(radians), std::sin(radians)}, aspect_ratio};
    }
    double to_radians() const { return std::atan2(x_axis.y, x_axis.x); }
    bool is_set() const { return x_axis != YawRotation{}.x_axis; }
    YawRotation get_inverse() const { return {{x_axis.x, -x_axis.y}, aspect_ratio}; }

    glm::dvec3 operator()(const glm::dvec3& offset) const {
        return {x_axis.x * offset.x - x_axis.y * offset.y / aspect_ratio,
                x_axis.y * offset.x * aspect_ratio + x_axis.x * offset.y, offset.z};
    }

    bool operator==(const YawRotation&) const = default;
};

/// The visible region: the intersection of `box`, `height_range` and the prism of `polygon` along z, or its complement
/// if `is_inverted`.
struct Clip {
    static constexpr Box unbounded_box{Box{}.max, Box{}.min};

    Box box = unbounded_box;  ///< Includes its boundary.
    YawRotation rotation{};   ///< Rotates `box` about its center.
    Interval height_range = Interval::make_unbounded();
    int height_axis = 2;                ///< The index of the coordinate that `height_range` limits.
    std::vector<glm::dvec2> polygon{};  ///< Empty if unused. May self-intersect; the even-odd rule applies.
    bool is_inverted = false;

    bool has_box() const { return box != unbounded_box; }
    bool has_slice() const { return height_range != Interval::make_unbounded(); }
    bool is_set() const { return has_box() || has_slice() || !polygon.empty(); }
    bool contains(const glm::dvec3& point) const;

    /// Returns a corner of the rotated `box`. `index` is as for `Box::get_corner`.
    glm::dvec3 get_box_corner(unsigned index) const {
        return box.get_center() + rotation(box.get_corner(index) - box.get_center());
    }

    /// Returns the bounds of the intersection of the rotated `box` and `height_range`. Exact if `is_axis_aligned()`.
    Box get_axis_aligned_bounds() const;
    bool is_axis_aligned() const { return !rotation.is_set() && polygon.empty(); }

    /// Returns the bounds of the visible region.
    Box get_bounds() const;

    /// Classifies how much of `query_box` is visible. Conservative: returns `Overlap::partial` if uncertain.
    Overlap classify_overlap(const Box& query_box) const;

    /// Returns the equivalent clip for coordinates multiplied by `axis_scale`, which must be positive.
    Clip with_axis_scale(const glm::dvec3& axis_scale) const;

    bool operator==(const Clip&) const = default;
};

/// Returns true if the segment from `start` to `end` intersects `box` in the xy plane.
bool intersects_segment(const glm::dvec2& start, const glm::dvec2& end, const Box& box);

}  // namespace cairn
