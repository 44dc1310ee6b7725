#include "app/gui/state/camera_controller.h"

#include "app/engine/scene/scene.h"

#include <algorithm>
#include <cmath>

namespace cairn {
namespace {

constexpr double animation_duration_seconds = 0.4;
constexpr double radians_per_viewport_height = 3.6;
constexpr double zoom_factor_per_wheel_step = 0.82;
constexpr double fly_to_distance_factor = 0.35;
constexpr double relative_speed_per_second = 0.6;
constexpr double eye_height_growth_per_second = 0.7;
constexpr double initial_walk_pitch = -0.1;

// In multiples of the eye height.
constexpr double walk_distance_per_second = 1.2;
constexpr double walk_distance_per_wheel_step = 0.5;
constexpr double walk_target_distance = 3;

void move_eye(Camera& camera, const glm::dvec3& eye) {
    camera.target = eye + camera.get_forward() * camera.distance;
}

void rotate_to_orientation(Camera& camera, const glm::dvec3& pivot, const Orientation& orientation) {
    camera.orbit(pivot, {orientation.yaw - camera.orientation.yaw, orientation.pitch - camera.orientation.pitch});
    camera.orientation = orientation;  // Removes the rounding error.
}

}  // namespace

void CameraController::update(Scene& scene, const RenderRequest& request, double elapsed_seconds) {
    projection_ = request.get_projection();
    viewport_size_ = request.size;
    adopt_level_axes(scene.get_level_axes());
    if (projection_.is_orthographic || (walker_ && walker_->get_level_axes() != camera_.level_axes)) reset_mode();
    if (auto_framing_) update_auto_framing(scene);
    if (walker_) {
        update_walk(scene, request, elapsed_seconds);
    } else {
        update_flight(elapsed_seconds);
    }
    if (animation_) update_animation(elapsed_seconds);
}

void CameraController::update_auto_framing(const Scene& scene) {
    framed_margins_ = fixed_margins_;
    const std::vector<glm::dvec3> focus_points = scene.get_focus_points(auto_framing_->first_layer_id);
    const Viewpoint viewpoint = auto_framing_->viewpoint.to_scene_space(scene);
    if (focus_points.empty() && !viewpoint.distance) return;
    camera_ = viewpoint.make_camera(focus_points, projection_, viewport_size_);
    if (!viewpoint.eye && !viewpoint.target && !focus_points.empty()) {
        fit_points_to_area(camera_, focus_points, projection_, viewport_size_,
                           FreeArea::from_margins(fixed_margins_, viewport_size_));
    }
}

void CameraController::update_animation(double elapsed_seconds) {
    CameraAnimation& animation = *animation_;
    animation.elapsed_seconds += elapsed_seconds;
    if (animation.elapsed_seconds >= animation_duration_seconds) {
        camera_ = animation.end_camera;
        animation_.reset();
        return;
    }
    camera_ = Camera::interpolate(animation.start_camera, animation.end_camera,
                                  glm::smoothstep(0.0, animation_duration_seconds, animation.elapsed_seconds));
    if (animation.pivot) {
        const Orientation orientation = std::exchange(camera_, animation.start_camera).orientation;
        rotate_to_orientation(camera_, *animation.pivot, orientation);
    }
}

void CameraController::update_flight(double elapsed_seconds) {
    const glm::dvec3 offset = velocity_ * (relative_speed_per_second * elapsed_seconds);
    if (offset == glm::dvec3(0)) return;
    camera_.target += (camera_.get_right() * offset.x + camera_.level_axes[2] * offset.z) * camera_.distance;
    if (projection_.is_orthographic) {
        camera_.zoom(get_focus(camera_), std::exp(-offset.y));  // Moving forward has no visible effect.
    } else {
        camera_.target += camera_.get_forward() * (offset.y * camera_.distance);
    }
}

void CameraController::update_walk(Scene& scene, const RenderRequest& request, double elapsed_seconds) {
    walker_->scale_eye_height(std::exp(velocity_.z * eye_height_growth_per_second * elapsed_seconds));
    walker_->add_movement((camera_.get_right() * velocity_.x + get_level_forward() * velocity_.y) *
                          (walk_distance_per_second * walker_->get_eye_height() * elapsed_seconds));
    walker_->update(scene, request, elapsed_seconds);
    move_eye(animation_ ? animation_->end_camera : camera_, walker_->get_eye());
}

bool CameraController::is_moving() const {
    return animation_ || velocity_ != glm::dvec3(0) || (walker_ && walker_->is_adjusting_height());
}

void CameraController::set_mode(NavigationMode mode, const Scene& scene) {
    if (mode == mode_) return;
    reset_mode();
    mode_ = mode;
    if (mode != NavigationMode::walk) return;
    Camera camera = get_final_camera();
    walker_.emplace(scene, camera, get_focus(camera));
    camera.orientation.pitch = initial_walk_pitch;
    camera.distance = walk_target_distance * walker_->get_eye_height();
    start_animation(camera);
}

void CameraController::reset_mode() {
    mode_ = NavigationMode::orbit;
    walker_.reset();
}

std::optional<FloorColumn> CameraController::get_floor_column() const {
    return walker_ ? std::optional(walker_->get_floor_column()) : std::nullopt;
}

void CameraController::set_panel_margins(const PanelMargins& fixed_margins, const PanelMargins& all_margins) {
    fixed_margins_ = fixed_margins;
    all_margins_ = all_margins;
}

void CameraController::frame_layers(std::uint64_t first_layer_id) {
    reset_mode();
    animation_.reset();
    auto_framing_ = {{}, first_layer_id};
}

void CameraController::fit_to_points(std::span<const glm::dvec3> focus_points, const Orientation& orientation) {
    if (focus_points.empty()) return;
    Camera camera = camera_;
    // A turn that is in progress continues, unless the caller chooses another orientation.
    camera.orientation = orientation == camera_.orientation ? get_final_camera().orientation : orientation;
    fit_points_to_area(camera, focus_points, projection_, viewport_size_,
                       FreeArea::from_margins(all_margins_, viewport_size_));
    reset_mode();
    start_animation(camera);
}

void CameraController::animate_to_camera(const Camera& camera) {
    if (walker_) reset_mode();
    start_animation(camera);
}

void CameraController::turn_to(const Orientation& orientation) {
    // An animation in progress, such as that of a fit, still reaches its zoom.
    Camera camera = get_final_camera();
    const glm::dvec3 pivot = get_rotation_center(camera);
    rotate_to_orientation(camera, pivot, orientation);
    start_animation(camera, animation_ ? std::nullopt : std::optional(pivot));
}

void CameraController::turn_by(const Orientation& rotation) {
    cancel_automatic_motion();
    camera_.orbit(get_rotation_center(camera_), rotation);
}

void CameraController::go_to_point(const glm::dvec3& point) {
    Camera camera = camera_;
    if (walker_) {
        walker_->go_to_point(point);
    } else {
        const glm::dvec3 offset = point - camera_.get_eye();
        camera.target = point;
        camera.distance =
            (projection_.is_orthographic ? camera_.distance : glm::length(offset)) * fly_to_distance_factor;
        // The eye follows the line of sight, which crosses no wall.
        if (mode_ == NavigationMode::look)
            camera.orientation = Camera::from_eye_and_target(glm::dvec3(0), offset * camera_.level_axes).orientation;
    }
    start_animation(camera);
}

void CameraController::set_pivot(const glm::dvec2& pixel, const std::optional<glm::dvec3>& surface_point) {
    cancel_automatic_motion();
    // Movement speed then scales with the distance to the surface.
    if (surface_point)
        camera_.set_target_depth(glm::dot(*surface_point - camera_.get_eye(), camera_.get_forward()), projection_);
    pivot_ = get_view().unproject(pixel, camera_.distance);
}

void CameraController::rotate(const glm::dvec2& start_pixel, const glm::dvec2& end_pixel) {
    if (mode_ == NavigationMode::orbit) {
        const glm::dvec2 angles = (end_pixel - start_pixel) * (radians_per_viewport_height / viewport_size_.y);
        camera_.orbit(pivot_, {-angles.x, angles.y});
        return;
    }
    // The scene follows the pointer.
    const auto get_angles = [&](const glm::dvec2& pixel) {
        const glm::dvec2 slope = (pixel - glm::dvec2(viewport_size_) / 2.0) / get_view().focal_pixels;
        return glm::dvec2(std::atan(slope.x), std::atan(slope.y));
    };
    const glm::dvec2 angles = get_angles(end_pixel) - get_angles(start_pixel);
    camera_.orbit(camera_.get_eye(), {angles.x, -angles.y});
}

void CameraController::pan(const glm::dvec2& delta_pixels) {
    const View view = get_view();
    const glm::dvec2 offset = -delta_pixels / view.get_pixels_per_unit(camera_.distance);
    if (walker_) {
        walker_->add_movement(view.right * offset.x + get_level_forward() * offset.y);
    } else {
        camera_.target += view.right * offset.x + view.up * offset.y;
    }
}

void CameraController::zoom(double wheel_steps) {
    if (walker_) {
        walker_->add_movement(get_level_forward() *
                              (wheel_steps * walk_distance_per_wheel_step * walker_->get_eye_height()));
    } else {
        camera_.zoom(pivot_, std::pow(zoom_factor_per_wheel_step, wheel_steps));
    }
}

void CameraController::set_velocity(const glm::dvec3& velocity) {
    if (velocity != glm::dvec3(0)) cancel_automatic_motion();
    velocity_ = velocity;
}

glm::dvec3 CameraController::get_focus(const Camera& camera) const {
    return camera.make_view(projection_, viewport_size_)
        .unproject(FreeArea::from_margins(all_margins_, viewport_size_).center, camera.distance);
}

glm::dvec3 CameraController::get_rotation_center(const Camera& camera) const {
    return mode_ == NavigationMode::orbit ? get_focus(camera) : camera.get_eye();
}

void CameraController::cancel_automatic_motion() {
    auto_framing_.reset();
    // The walker is already at the end of the animation.
    if (walker_ && animation_) camera_ = animation_->end_camera;
    animation_.reset();
}

void CameraController::start_animation(const Camera& end_camera, const std::optional<glm::dvec3>& pivot) {
    auto_framing_.reset();
    animation_ = {camera_, end_camera, pivot};
}

void CameraController::adopt_level_axes(const glm::dmat3& level_axes) {
    if (level_axes == camera_.level_axes) return;
    // The axes of geocentric data change slightly when the index replaces the overview, which must not move the view.
    const bool has_rotated = glm::dot(level_axes[2], camera_.level_axes[2]) < 0.999;
    camera_.level_axes = level_axes;
    if (animation_) animation_->end_camera.level_axes = level_axes;
    if (has_rotated && !auto_framing_) frame_layers(0);
}

}  // namespace cairn
