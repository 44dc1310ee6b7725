#include "octree/query/corridor.h"

#include "octree/core/error.h"
#include "octree/points/distance_metric.h"

namespace cairn {

Corridor::Corridor(const ProfileLine& profile, const CoordinateSystem& coordinate_system)
    : half_width_(profile.width / 2) {
    const std::vector<glm::dvec2>& vertices = profile.vertices;
    const glm::dvec3 midpoint((vertices.front() + vertices.back()) * 0.5, 0);
    axis_scale_ = coordinate_system.is_geographic ? coordinate_system.get_axis_scale(midpoint)
                                                  : DistanceMetric(coordinate_system).get_scale(midpoint);
    for (std::size_t i = 1; i < vertices.size(); ++i) {
        const glm::dvec2 displacement = (vertices[i] - vertices[i - 1]) * axis_scale_;
        const double start_distance = segments_.empty() ? 0 : segments_.back().start_distance + segments_.back().length;
        if (const double length = glm::length(displacement); length > 0)
            segments_.push_back({vertices[i - 1] * axis_scale_, displacement / length, length, start_distance});
    }
    if (segments_.empty()) {
        throw_error(DiagnosticCode::invalid_argument, "the profile line has zero length: all {} vertices coincide",
                    vertices.size());
    }
}

std::optional<Corridor::LinePosition> Corridor::project_point(const glm::dvec3& point) const {
    std::optional<LinePosition> nearest_position;
    for (const Segment& segment : segments_) {
        const glm::dvec2 offset = glm::dvec2(point) * axis_scale_ - segment.origin;
        const double longitudinal_offset = glm::dot(offset, segment.direction);
        const double lateral_offset = offset.x * segment.direction.y - offset.y * segment.direction.x;
        if (!(std::abs(lateral_offset) <= half_width_) || longitudinal_offset > segment.length ||
            (longitudinal_offset < 0 && segment.start_distance == 0))
            continue;
        // A negative `longitudinal_offset` lies in the round join with the previous segment.
        const double line_distance = longitudinal_offset < 0 ? glm::length(offset) : std::abs(lateral_offset);
        if (line_distance <= half_width_ && (!nearest_position || line_distance < std::abs(nearest_position->offset))) {
            nearest_position = {segment.start_distance + std::max(longitudinal_offset, 0.0),
                                std::copysign(line_distance, lateral_offset)};
        }
    }
    return nearest_position && distance_range_.contains(nearest_position->distance) ? nearest_position : std::nullopt;
}

glm::dvec2 Corridor::to_world(const LinePosition& position) const {
    const Segment& segment =
        *std::prev(std::ranges::upper_bound(segments_, std::max(position.distance, 0.0), {}, &Segment::start_distance));
    return (segment.origin + segment.direction * (position.distance - segment.start_distance) +
            glm::dvec2(segment.direction.y, -segment.direction.x) * position.offset) /
           axis_scale_;
}

bool Corridor::may_intersect(const Box& box) const {
    const glm::dvec3 axis_scale(axis_scale_, 1);
    const Box expanded_box{box.min * axis_scale - half_width_, box.max * axis_scale + half_width_};
    return std::ranges::any_of(segments_, [&](const Segment& segment) {
        const double min_distance = std::max(distance_range_.low - segment.start_distance, 0.0);
        const double max_distance = std::min(distance_range_.high - segment.start_distance, segment.length);
        return min_distance <= max_distance &&
               intersects_segment(segment.origin + segment.direction * min_distance,
                                  segment.origin + segment.direction * max_distance, expanded_box);
    });
}

}  // namespace cairn
