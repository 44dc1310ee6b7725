#include "octree/points/cloud_info.h"

#include "octree/points/wgs84.h"

#include <cmath>
#include <numbers>

namespace cairn {

glm::dvec2 compute_meters_per_degree(double latitude_degrees) {
    // The radii of curvature of the ellipsoid.
    using wgs84::eccentricity_squared, wgs84::equatorial_radius;
    constexpr double radians_per_degree = std::numbers::pi / 180;
    const double latitude = std::clamp(latitude_degrees, -89.99, 89.99) * radians_per_degree;
    const double curvature_term = 1 - eccentricity_squared * std::pow(std::sin(latitude), 2);
    const double normal_arc_per_degree = radians_per_degree * equatorial_radius / std::sqrt(curvature_term);
    return {normal_arc_per_degree * std::cos(latitude),
            normal_arc_per_degree * (1 - eccentricity_squared) / curvature_term};
}

glm::dvec3 CoordinateSystem::get_axis_scale(const glm::dvec3& position) const {
    if (!is_geographic || !(std::abs(position.y) <= 90)) return glm::dvec3(1);
    return {
        compute_meters_per_degree(position.y) / (vertical_unit.meters_per_unit > 0 ? vertical_unit.meters_per_unit : 1),
        1};
}

}  // namespace cairn
