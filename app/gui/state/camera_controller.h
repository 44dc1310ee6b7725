#pragma once

#include "app/engine/scene/render_request.h"
#include "app/gui/state/view_framing.h"
#include "app/gui/state/walker.h"

namespace cairn {

enum class NavigationMode : std::uint8_t {
    orbit,  ///< A drag rotates the camera about a point of the data.
    walk,   ///< Like `look`, with horizontal movement at a constant height above the floor.
    look,   ///< A drag rotates the camera about its eye.
};

/// Moves the camera in response to user input. Until the first input, keeps the data framed as it loads. Pixels are
/// device pixels from the bottom left.
class CameraController {
public:
    explicit CameraController(const Viewpoint& viewpoint) : auto_framing_({viewpoint, 0}) {}

    const Camera& get_camera() const { return camera_; }

    /// Advances automatic framing, keyboard movement and animation by `elapsed_seconds`. `request` provides the
    /// projection, the viewport size and the filter.
    void update(Scene& scene, const RenderRequest& request, double elapsed_seconds);
    bool is_moving() const;

    /// Returns true if `update` would move the camera because the margins have changed.
    bool is_framing_outdated() const { return auto_framing_ && framed_margins_ != fixed_margins_; }

    NavigationMode get_mode() const { return mode_; }

    /// An orthographic projection resets the mode to `orbit` at the next `update`.
    void set_mode(NavigationMode mode, const Scene& scene);

    /// Returns the region whose nodes must be loaded for the walk mode, if that is active.
    std::optional<FloorColumn> get_floor_column() const;

    /// Sets the margins that framing avoids. Automatic framing uses `fixed_margins`, which exclude the panels of tools,
    /// so that choosing a tool does not move the camera.
    void set_panel_margins(const PanelMargins& fixed_margins, const PanelMargins& all_margins);

    /// Frames the layers with an ID of at least `first_layer_id` once they are open.
    void frame_layers(std::uint64_t first_layer_id);

    /// Stops automatic framing and animation, leaving the camera at its current pose.
    void cancel_automatic_motion();

    /// These four methods animate the camera to the new pose. `fit_to_points` selects the orbit mode, and
    /// `animate_to_camera` does so instead of the walk mode. `turn_to` keeps the zoom.
    void fit_to_points(std::span<const glm::dvec3> focus_points, const Orientation& orientation);
    void animate_to_camera(const Camera& camera);
    void turn_to(const Orientation& orientation);
    void go_to_point(const glm::dvec3& point);

    /// Sets the pivot for the following drag or zoom, at the depth of `surface_point` if set.
    void set_pivot(const glm::dvec2& pixel, const std::optional<glm::dvec3>& surface_point);
    void rotate(const glm::dvec2& start_pixel, const glm::dvec2& end_pixel);
    void pan(const glm::dvec2& delta_pixels);
    void zoom(double wheel_steps);

    /// Rotates about the same point as `turn_to`, without animation.
    void turn_by(const Orientation& rotation);

    /// `velocity` is (right, forward, up), in multiples of the default speed.
    void set_velocity(const glm::dvec3& velocity);

private:
    /// Levels the camera, and frames the scene again if it has rotated.
    void adopt_level_axes(const glm::dmat3& level_axes);

    struct AutoFraming {
        Viewpoint viewpoint;
        std::uint64_t first_layer_id = 0;
    };

    struct CameraAnimation {
        Camera start_camera;
        Camera end_camera;
        /// Set for a pure rotation about this point.
        std::optional<glm::dvec3> pivot{};
        double elapsed_seconds = 0;
    };

    View get_view() const { return camera_.make_view(projection_, viewport_size_); }
    const Camera& get_final_camera() const { return animation_ ? animation_->end_camera : camera_; }

    /// Returns the point at the center of the free area, at the depth of the target.
    glm::dvec3 get_focus(const Camera& camera) const;
    glm::dvec3 get_rotation_center(const Camera& camera) const;
    glm::dvec3 get_level_forward() const { return glm::cross(camera_.level_axes[2], camera_.get_right()); }

    void start_animation(const Camera& end_camera, const std::optional<glm::dvec3>& pivot = std::nullopt);
    void reset_mode();
    void update_auto_framing(const Scene& scene);
    void update_animation(double elapsed_seconds);
    void update_flight(double elapsed_seconds);
    void update_walk(Scene& scene, const RenderRequest& request, double elapsed_seconds);

    Camera camera_;
    Projection projection_;
    glm::ivec2 viewport_size_{1, 1};
    PanelMargins fixed_margins_;
    PanelMargins all_margins_;
    PanelMargins framed_margins_;
    NavigationMode mode_ = NavigationMode::orbit;
    std::optional<Walker> walker_;  ///< Set if and only if `mode_` is `walk`.
    glm::dvec3 pivot_{0};
    glm::dvec3 velocity_{0};
    std::optional<AutoFraming> auto_framing_;
    std::optional<CameraAnimation> animation_;
};

}  // namespace cairn
