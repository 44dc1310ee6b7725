#include "app/engine/overlay/projector.h"

namespace cairn {
namespace {

/// An annotation this far outside the image may still overlap it.
constexpr double margin_pixels = 16;

}  // namespace

Projector::Projector(const RenderRequest& request, const glm::dvec3& axis_scale)
    : view_(request.get_view()),
      axis_scale_(axis_scale),
      viewport_size_(glm::dvec2(request.size) / request.pixel_scale),
      focal_length_(view_.focal_pixels / request.pixel_scale) {}

glm::dvec3 Projector::to_homogeneous(const glm::dvec3& point) const {
    const glm::dvec3 eye_position = view_.to_view_space(point * axis_scale_);
    return {eye_position.x * focal_length_, -eye_position.y * focal_length_,
            view_.is_orthographic ? 1 : eye_position.z};
}

std::optional<glm::dvec2> Projector::project(const glm::dvec3& point) const {
    const auto endpoints = project(point, point);
    return endpoints ? std::optional(endpoints->front()) : std::nullopt;
}

std::optional<std::array<glm::dvec2, 2>> Projector::project(const glm::dvec3& segment_start,
                                                            const glm::dvec3& segment_end) const {
    std::array endpoints{to_homogeneous(segment_start), to_homogeneous(segment_end)};
    const glm::dvec2 half_extent = viewport_size_ / 2.0 + margin_pixels;
    for (const glm::dvec3 clip_plane :
         {glm::dvec3(1, 0, half_extent.x), {-1, 0, half_extent.x}, {0, 1, half_extent.y}, {0, -1, half_extent.y}}) {
        const double start_distance = glm::dot(clip_plane, endpoints[0]);
        const double end_distance = glm::dot(clip_plane, endpoints[1]);
        if (!(start_distance > 0 || end_distance > 0)) return std::nullopt;
        if (start_distance < 0 || end_distance < 0) {
            endpoints[start_distance < 0 ? 0 : 1] =
                glm::mix(endpoints[0], endpoints[1], start_distance / (start_distance - end_distance));
        }
    }
    if (!(endpoints[0].z > 0 && endpoints[1].z > 0)) return std::nullopt;
    return {{glm::dvec2(endpoints[0]) / endpoints[0].z + viewport_size_ / 2.0,
             glm::dvec2(endpoints[1]) / endpoints[1].z + viewport_size_ / 2.0}};
}

std::optional<glm::dvec3> Projector::intersect_plane(const glm::dvec2& pixel, const glm::dvec3& point,
                                                     const glm::dvec3& normal) const {
    const auto [ray_origin, ray_direction] =
        view_.get_ray((pixel - viewport_size_ / 2.0) * glm::dvec2(1, -1) * (view_.focal_pixels / focal_length_));
    const double depth = glm::dot(point * axis_scale_ - ray_origin, normal) / glm::dot(ray_direction, normal);
    if (!std::isfinite(depth) || (depth <= 0 && !view_.is_orthographic)) return std::nullopt;
    return (ray_origin + ray_direction * depth) / axis_scale_;
}

std::optional<glm::dvec3> Projector::unproject_near_point(const glm::dvec2& pixel, const glm::dvec3& point,
                                                          const glm::dvec3& normal) const {
    constexpr double min_normal_component = 0.1;
    return intersect_plane(
        pixel, point,
        std::abs(glm::dot(get_view_direction(point), normal)) > min_normal_component ? normal : view_.forward);
}

glm::dvec3 Projector::get_view_direction(const glm::dvec3& point) const {
    return view_.is_orthographic ? view_.forward : glm::normalize(point * axis_scale_ - view_.eye);
}

double Projector::get_pixel_length(const glm::dvec3& point) const {
    return std::abs(to_homogeneous(point).z) / focal_length_;
}

}  // namespace cairn
