#pragma once

#include "octree/points/cloud_info.h"
#include "octree/query/clip.h"

#include <optional>

namespace cairn {

struct ProfileLine {
    std::vector<glm::dvec2> vertices;
    double width = 0;  ///< For geographic coordinates, in the vertical unit.

    bool operator==(const ProfileLine&) const = default;
};

/// The region of a profile: all points within half of `ProfileLine::width` from the polyline in the xy plane, with butt
/// caps and round joins.
class Corridor {
public:
    struct LinePosition {
        double distance = 0;  ///< The distance along the polyline from its first vertex.
        double offset = 0;    ///< The lateral offset, positive to the right.
    };

    /// Lengths are true to scale at the midpoint of the polyline. Throws if the polyline has zero length.
    Corridor(const ProfileLine& profile, const CoordinateSystem& coordinate_system);

    /// Projects `point` onto the nearest segment. Returns nullopt if `point` is outside the corridor.
    std::optional<LinePosition> project_point(const glm::dvec3& point) const;
    glm::dvec2 to_world(const LinePosition& position) const;

    /// Returns the vector from the polyline to the right edge of the corridor, for a segment along `direction`.
    glm::dvec2 compute_half_width_offset(const glm::dvec2& direction) const {
        return glm::normalize(glm::dvec2(direction.y * axis_scale_.y, -direction.x * axis_scale_.x)) * half_width_ /
               axis_scale_;
    }

    bool may_intersect(const Box& box) const;
    double get_length() const { return segments_.back().start_distance + segments_.back().length; }

    /// Excludes points whose distance along the polyline is outside `distance_range`.
    void set_distance_range(const Interval& distance_range) { distance_range_ = distance_range; }

private:
    struct Segment {
        glm::dvec2 origin;
        glm::dvec2 direction;  ///< A unit vector.
        double length;
        double start_distance;
    };

    std::vector<Segment> segments_;
    double half_width_;
    glm::dvec2 axis_scale_{1};
    Interval distance_range_ = Interval::make_unbounded();
};

}  // namespace cairn
