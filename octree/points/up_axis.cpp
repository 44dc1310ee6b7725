#include "octree/points/up_axis.h"

#include "octree/core/error.h"
#include "octree/core/string_utils.h"
#include "octree/points/wgs84.h"

#include <glm/geometric.hpp>

#include <cmath>

namespace cairn {
namespace {

/// Returns the radius of curvature of the prime vertical.
double compute_normal_radius(double sin_latitude) {
    return wgs84::equatorial_radius / std::sqrt(1 - wgs84::eccentricity_squared * sin_latitude * sin_latitude);
}

/// Returns the geodetic latitude in radians. Each iteration reduces the error by a factor of about 150.
double compute_geodetic_latitude(const glm::dvec3& position) {
    double latitude = 0;
    for (int iteration = 0; iteration < 6; ++iteration) {
        const double sine = std::sin(latitude);
        latitude = std::atan2(position.z + wgs84::eccentricity_squared * compute_normal_radius(sine) * sine,
                              std::hypot(position.x, position.y));
    }
    return latitude;
}

}  // namespace

std::optional<UpAxis> parse_up_axis(std::string_view text) {
    if (equals_ignoring_case(text, "auto")) return std::nullopt;
    for (const UpAxis up_axis : selectable_up_axes) {
        if (equals_ignoring_case(text, get_up_axis_name(up_axis))) return up_axis;
    }
    throw_error(DiagnosticCode::invalid_argument, "invalid up axis \"{}\" (expected auto, x, y, z, -x, -y or -z)",
                make_excerpt(text));
}

glm::dmat3 compute_level_axes(UpAxis up_axis, const glm::dvec3& position) {
    glm::dvec3 east(0);
    glm::dvec3 up(0);
    if (up_axis == UpAxis::geocentric) {
        const double longitude = std::atan2(position.y, position.x);
        const double latitude = compute_geodetic_latitude(position);
        east = {-std::sin(longitude), std::cos(longitude), 0};
        up = {std::cos(latitude) * std::cos(longitude), std::cos(latitude) * std::sin(longitude), std::sin(latitude)};
    } else {
        const int up_index = get_coordinate_index(up_axis);
        east[up_index == 0 ? 1 : 0] = 1;
        up[up_index] = up_axis < UpAxis::negative_x ? 1 : -1;
    }
    return {east, glm::cross(up, east), up};
}

double compute_height(UpAxis up_axis, const glm::dvec3& position) {
    const glm::dvec3 up = compute_level_axes(up_axis, position)[2];
    const double ellipsoid_offset = wgs84::equatorial_radius * wgs84::equatorial_radius / compute_normal_radius(up.z);
    return glm::dot(position, up) - (up_axis == UpAxis::geocentric ? ellipsoid_offset : 0);
}

}  // namespace cairn
