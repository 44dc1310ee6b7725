#include "renderer/camera.h"

#include <glm/trigonometric.hpp>

#include <cmath>
#include <numbers>

namespace cairn {
namespace {

constexpr double right_angle = std::numbers::pi / 2;
constexpr double fill_fraction = 0.9;

double compute_tan_half_fov(const Projection& projection) {
    return std::tan(projection.fov_degrees * std::numbers::pi / 360);
}

}  // namespace

std::optional<Orientation> Orientation::from_name(std::string_view name) {
    if (name == "top") return Orientation{0, -right_angle};
    if (name == "front") return Orientation{0, 0};
    if (name == "side") return Orientation{right_angle, 0};
    if (name == "iso") return Camera{}.orientation;
    return std::nullopt;
}

Projection Projection::with_cropped_height(double fraction) const {
    return {2 * glm::degrees(std::atan(fraction * compute_tan_half_fov(*this))), is_orthographic};
}

Camera Camera::from_eye_and_target(const glm::dvec3& eye, const glm::dvec3& target, const glm::dmat3& level_axes) {
    const glm::dvec3 direction = (target - eye) * level_axes;
    const double horizontal_length = std::hypot(direction.x, direction.y);
    return {
        target,
        glm::length(direction),
        {horizontal_length > 0 ? std::atan2(-direction.x, direction.y) : 0, std::atan2(direction.z, horizontal_length)},
        level_axes};
}

Camera Camera::interpolate(const Camera& start, const Camera& end, double fraction) {
    const double yaw_delta = std::remainder(end.orientation.yaw - start.orientation.yaw, 4 * right_angle);
    return {glm::mix(start.target, end.target, fraction),
            std::lerp(start.distance, end.distance, fraction),
            {start.orientation.yaw + yaw_delta * fraction,
             std::lerp(start.orientation.pitch, end.orientation.pitch, fraction)},
            end.level_axes};
}

glm::dvec3 Camera::get_forward() const {
    const double cos_pitch = std::cos(orientation.pitch);
    return level_axes * glm::dvec3(-std::sin(orientation.yaw) * cos_pitch, std::cos(orientation.yaw) * cos_pitch,
                                   std::sin(orientation.pitch));
}

glm::dvec3 Camera::get_right() const {
    return level_axes * glm::dvec3(std::cos(orientation.yaw), std::sin(orientation.yaw), 0);
}

View Camera::make_view(const Projection& projection, const glm::ivec2& image_size) const {
    const double focal_length = 0.5 * image_size.y / compute_tan_half_fov(projection);
    return {.eye = get_eye(),
            .right = get_right(),
            .up = glm::cross(get_right(), get_forward()),
            .forward = get_forward(),
            .size = image_size,
            .focal_pixels = projection.is_orthographic ? focal_length / distance : focal_length,
            .is_orthographic = projection.is_orthographic};
}

void Camera::fit_points(std::span<const glm::dvec3> points, const Projection& projection,
                        const glm::ivec2& image_size) {
    const Box box = Box::from_points(points);
    target = box.get_center();
    fit_distance(points, projection, image_size);
    // Perspective magnifies near points, which shifts `screen_bounds` off center. Each iteration removes most of that
    // offset.
    for (int iteration = 0; iteration < 6 && box.get_diagonal_length() > 0; ++iteration) {
        const View view = make_view(projection, image_size);
        Box screen_bounds;
        for (const glm::dvec3& point : points) {
            const glm::dvec3 view_position = view.to_view_space(point);
            screen_bounds.expand(glm::dvec3(view_position.x, view_position.y, 0) *
                                 view.get_pixels_per_unit(view_position.z));
        }
        const glm::dvec3 shift = screen_bounds.get_center() * 0.5 / view.get_pixels_per_unit(distance);
        target += view.right * shift.x + view.up * shift.y;
        fit_distance(points, projection, image_size);
    }
}

void Camera::fit_distance(std::span<const glm::dvec3> points, const Projection& projection,
                          const glm::ivec2& image_size) {
    const Box box = Box::from_points(points);
    const glm::dvec2 frustum_slope =
        glm::dvec2(image_size) * (compute_tan_half_fov(projection) * fill_fraction / image_size.y);
    const View view = make_view(projection, image_size);
    const double min_distance = box.get_diagonal_length() > 0 ? box.get_diagonal_length() / 100 : 1;
    distance = min_distance;
    for (const glm::dvec3& point : points) {
        const glm::dvec3 offset = point - target;
        const double depth = std::max({std::abs(glm::dot(offset, view.right)) / frustum_slope.x,
                                       std::abs(glm::dot(offset, view.up)) / frustum_slope.y, min_distance});
        distance = std::max(distance, projection.is_orthographic ? depth : depth - glm::dot(offset, view.forward));
    }
}

void Camera::set_target_depth(double depth, const Projection& projection) {
    if (!projection.is_orthographic && !(depth > 0)) return;
    target += get_forward() * (depth - distance);
    if (!projection.is_orthographic) distance = depth;
}

void Camera::orbit(const glm::dvec3& pivot, const Orientation& rotation) {
    const glm::dvec3 offset = target - pivot;
    const glm::dvec3 view_offset(glm::dot(offset, get_right()),
                                 glm::dot(offset, glm::cross(get_right(), get_forward())),
                                 glm::dot(offset, get_forward()));
    orientation = {orientation.yaw + rotation.yaw,
                   std::clamp(orientation.pitch + rotation.pitch, -right_angle, right_angle)};
    target = pivot + get_right() * view_offset.x + glm::cross(get_right(), get_forward()) * view_offset.y +
             get_forward() * view_offset.z;
}

void Camera::zoom(const glm::dvec3& pivot, double distance_factor) {
    // Outside [`min_distance`, `max_distance`], double precision cannot represent both the eye and the target.
    const double min_distance = std::max(glm::length(pivot) * 1e-12, 1e-9);
    constexpr double max_distance = 1e12;
    const double factor = std::clamp(distance * distance_factor, min_distance, max_distance) / distance;
    target = pivot + (target - pivot) * factor;
    distance *= factor;
}

}  // namespace cairn
