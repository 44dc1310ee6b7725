#include "octree/tree/elevation.h"

#include "octree/points/wgs84.h"
#include "octree/tree/tree.h"

#include <cmath>

namespace cairn {

ElevationAxis ElevationAxis::from_tree(const Tree& tree) {
    constexpr double max_geocentric_offset = 50'000;
    const glm::dvec3& up = tree.get_up();
    // The distance from the Earth's center to the ellipsoid's tangent plane whose normal is `up`.
    const double tangent_plane_distance =
        wgs84::equatorial_radius * std::sqrt(1 - wgs84::eccentricity_squared * up.z * up.z);
    const glm::dvec3 center = tree.get_info().get_inlier_center();
    const bool is_geocentric = glm::distance(center, up * tangent_plane_distance) < max_geocentric_offset;
    return {up, is_geocentric ? tangent_plane_distance : 0};
}

}  // namespace cairn
