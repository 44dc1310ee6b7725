#include "app/gui/state/view_framing.h"

#include <algorithm>
#include <vector>

namespace cairn {

FreeArea FreeArea::from_margins(const PanelMargins& margins, const glm::ivec2& view_size) {
    FreeArea area{glm::dvec2(view_size) / 2.0, view_size};
    for (const int axis : {0, 1}) {
        const int length = view_size[axis] - margins.bottom_left[axis] - margins.top_right[axis];
        if (4 * length < view_size[axis]) continue;
        area.size[axis] = length;
        area.center[axis] = margins.bottom_left[axis] + length / 2.0;
    }
    return area;
}

void fit_points_to_area(Camera& camera, std::span<const glm::dvec3> points, const Projection& projection,
                        const glm::ivec2& view_size, const FreeArea& area) {
    // The frustum of `area` is a symmetric frustum that is sheared by `shear` per unit of depth. The points are fitted
    // with the inverse shear applied. An orthographic frustum is only offset.
    const View view = camera.make_view({projection.fov_degrees, false}, view_size);
    const glm::dvec3 shear = view.get_ray(area.center - glm::dvec2(view_size) / 2.0).second - view.forward;
    const auto get_shear_offset = [&](const glm::dvec3& point) {
        return projection.is_orthographic ? glm::dvec3(0) : shear * glm::dot(point - points.front(), view.forward);
    };
    std::vector<glm::dvec3> sheared_points(points.begin(), points.end());
    for (glm::dvec3& point : sheared_points) point -= get_shear_offset(point);
    camera.fit_points(sheared_points, projection.with_cropped_height(static_cast<double>(area.size.y) / view_size.y),
                      area.size);
    camera.target += get_shear_offset(camera.target) - shear * camera.distance;
}

bool is_visible_in_view(std::span<const glm::dvec3> points, const View& view) {
    constexpr double min_size_pixels = 4;
    for (const int axis : {0, 1}) {
        for (const double sign : {-1.0, 1.0}) {
            const auto is_beyond_edge = [&](const glm::dvec3& point) {
                const glm::dvec3 position = view.to_view_space(point);
                return sign * position[axis] * view.focal_pixels >
                       view.size[axis] / 2.0 * (view.is_orthographic ? 1 : position.z);
            };
            if (std::ranges::all_of(points, is_beyond_edge)) return false;
        }
    }
    const Box bounds = Box::from_points(points);
    return bounds.get_diagonal_length() * view.get_pixels_per_unit(glm::distance(bounds.get_center(), view.eye)) >=
           min_size_pixels;
}

}  // namespace cairn
