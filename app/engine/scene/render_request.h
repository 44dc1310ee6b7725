#pragma once

#include "app/engine/settings/settings.h"
#include "octree/select/selection.h"
#include "renderer/camera.h"
#include "renderer/color/color_scheme.h"

namespace cairn {

class Scene;

/// The parameters for rendering one image of a scene.
struct RenderRequest {
    Camera camera;
    Settings settings;
    glm::ivec2 size{1, 1};
    /// Image pixels per logical pixel: the display scale multiplied by the screenshot magnification.
    double pixel_scale = 1;
    /// Attributes loaded before any filter uses them, so that a new filter applies immediately.
    std::vector<std::string> prefetched_attributes{};

    /// If true, the memory limit covers the whole process, as in the window; otherwise only the nodes.
    bool is_process_memory_limit = false;

    double get_node_memory_bytes() const;
    Projection get_projection() const { return {settings.fov_degrees, settings.is_orthographic}; }
    View get_view() const { return camera.make_view(get_projection(), size); }
    ColorScheme get_color_scheme() const;

    bool operator==(const RenderRequest&) const = default;
};

/// The user-specified camera parameters. Unset values are derived from the data.
struct Viewpoint {
    std::optional<glm::dvec3> eye;
    std::optional<glm::dvec3> target;
    Orientation orientation = Camera{}.orientation;
    std::optional<double> distance{};  ///< From `target`, in the vertical unit.
    glm::dmat3 level_axes{1};          ///< As in `Camera`. Not saved.
    /// If true and `distance` is unset, `to_scene_space` may replace `orientation` with one that suits the data.
    bool is_orientation_automatic = true;

    static Viewpoint from_camera(const Camera& camera, const Scene& scene);

    /// Converts `eye` and `target` from source coordinates by applying the axis scale of `scene`, and adopts its
    /// level axes.
    Viewpoint to_scene_space(const Scene& scene) const;
    Camera make_camera(std::span<const glm::dvec3> focus_points, const Projection& projection,
                       const glm::ivec2& size) const;

    bool operator==(const Viewpoint&) const = default;
};

}  // namespace cairn
