#include "app/engine/scene/render_request.h"

#include "app/engine/scene/scene.h"

#include <algorithm>

namespace cairn {
namespace {

/// Returns true if the first layer of `scene` is in the coordinates of a camera: -Y is up, and the data is in front of
/// the origin along +Z.
bool has_camera_frame(const Scene& scene) {
    if (scene.get_layers().empty()) return false;
    const Layer& layer = scene.get_layers().front();
    return layer.tree && layer.detected_up_axis == UpAxis::negative_y && layer.get_up_axis() == UpAxis::negative_y &&
           layer.tree->get_extent().min.z >= 0;
}

}  // namespace

double RenderRequest::get_node_memory_bytes() const {
    constexpr double reserved_bytes = 256 << 20;

    // The remainder covers colors, decoding and heap fragmentation.
    constexpr double node_fraction = 0.55;
    return is_process_memory_limit ? std::max(node_fraction * (settings.memory_limit_bytes - reserved_bytes),
                                              settings.memory_limit_bytes / 8)
                                   : settings.memory_limit_bytes;
}

ColorScheme RenderRequest::get_color_scheme() const {
    return {settings.color_mode,
            settings.color_map,
            settings.color_range,
            settings.category_table,
            parse_rgb(settings.background),
            parse_rgb(settings.flat_color).value_or(neutral_gray),
            parse_rgb(settings.missing_color).value_or(neutral_gray)};
}

Viewpoint Viewpoint::from_camera(const Camera& camera, const Scene& scene) {
    return {std::nullopt, camera.target / scene.get_axis_scale(), camera.orientation, camera.distance};
}

Viewpoint Viewpoint::to_scene_space(const Scene& scene) const {
    Viewpoint scaled_viewpoint = *this;
    if (scaled_viewpoint.eye) *scaled_viewpoint.eye *= scene.get_axis_scale();
    if (scaled_viewpoint.target) *scaled_viewpoint.target *= scene.get_axis_scale();
    scaled_viewpoint.level_axes = scene.get_level_axes();
    constexpr Orientation sensor_orientation{0, -0.15};
    if (is_orientation_automatic && !distance && !eye && has_camera_frame(scene))
        scaled_viewpoint.orientation = sensor_orientation;
    return scaled_viewpoint;
}

Camera Viewpoint::make_camera(std::span<const glm::dvec3> focus_points, const Projection& projection,
                              const glm::ivec2& size) const {
    if (target && distance) return {*target, *distance, orientation, level_axes};
    if (focus_points.empty()) return make_camera(std::array{glm::dvec3(0)}, projection, size);
    const glm::dvec3 target_position = target.value_or(Box::from_points(focus_points).get_center());
    if (eye && *eye != target_position) return Camera::from_eye_and_target(*eye, target_position, level_axes);

    Camera camera{.target = target_position, .orientation = orientation, .level_axes = level_axes};
    if (eye) {
        camera.target += camera.get_forward() * camera.distance;
    } else if (target) {
        camera.fit_distance(focus_points, projection, size);
    } else {
        camera.fit_points(focus_points, projection, size);
    }
    return camera;
}

}  // namespace cairn
