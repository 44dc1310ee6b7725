#include "loaders/formats/points/pcd/camera_frame.h"

#include "octree/core/error.h"

#include <algorithm>
#include <cmath>

namespace cairn {

bool is_in_camera_frame(const PointReader& reader, bool is_organized) try {
    constexpr std::size_t min_sample_size = 16;
    constexpr double max_sensor_range_meters = 12;
    // The tangent of half the field of view. An image is evidence in itself, so it may have a wider one.
    const double max_slope = is_organized ? 2 : 1;

    std::vector<glm::dvec3> points;
    reader.sample(make_uniform_intervals(61), 32, [&](std::span<const std::byte> records) {
        // Some drivers write a pixel without depth as the origin.
        std::ranges::copy_if(reader.get_layout().view_records(Bytes::borrow(records)).read_positions(),
                             std::back_inserter(points),
                             [](const glm::dvec3& point) { return is_finite(point) && point != glm::dvec3(0); });
    });
    const auto is_in_view = [&](const glm::dvec3& point) {
        return std::max(std::abs(point.x), std::abs(point.y)) < max_slope * point.z;
    };
    if (points.size() < min_sample_size || !std::ranges::all_of(points, is_in_view)) return false;

    // Terrain at a high elevation is in that field of view too. Unlike it, an image in millimeters or of a distant
    // scene surrounds the optical axis, and its depth varies by much of its distance.
    const Box bounds = Box::from_points(points);
    return bounds.max.z <= max_sensor_range_meters ||
           (is_organized && bounds.min.x < 0 && bounds.max.x > 0 && bounds.max.z > 1.5 * bounds.min.z);
} catch (const Error&) {
    return false;  // The full read reports the error.
}

}  // namespace cairn
