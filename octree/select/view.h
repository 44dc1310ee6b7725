#pragma once

#include "octree/core/box.h"

#include <glm/mat3x3.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

#include <utility>

namespace cairn {

/// Camera parameters for selection and rasterization. The pixel origin is at the bottom left, and the optical axis
/// passes through the viewport center.
struct View {
    glm::dvec3 eye{0};
    glm::dvec3 right{1, 0, 0};
    glm::dvec3 up{0, 1, 0};
    glm::dvec3 forward{0, 0, -1};
    glm::ivec2 size{1, 1};
    double focal_pixels = 1;  ///< Pixels per world unit at depth 1, or at any depth if `is_orthographic`.
    /// An orthographic view also includes points behind the eye, at negative depth.
    bool is_orthographic = false;

    double get_pixels_per_unit(double depth) const { return is_orthographic ? focal_pixels : focal_pixels / depth; }

    /// Returns the offset of `point` from `eye` along `right`, `up` and `forward`.
    glm::dvec3 to_view_space(const glm::dvec3& point) const {
        const glm::dvec3 offset = point - eye;
        return {glm::dot(offset, right), glm::dot(offset, up), glm::dot(offset, forward)};
    }

    double get_nearest_depth(const Box& box) const {
        return to_view_space(box.get_center()).z - glm::dot(box.size(), glm::abs(forward)) / 2;
    }

    /// Returns the ray through the pixel at `pixel_offset` from the viewport center: its origin at depth 0, and its
    /// direction per unit of depth.
    std::pair<glm::dvec3, glm::dvec3> get_ray(const glm::dvec2& pixel_offset) const {
        const glm::dvec3 lateral_offset = (right * pixel_offset.x + up * pixel_offset.y) / focal_pixels;
        return is_orthographic ? std::pair(eye + lateral_offset, forward) : std::pair(eye, forward + lateral_offset);
    }

    glm::dvec3 unproject(const glm::dvec2& pixel, double depth) const {
        const glm::dvec2 offset = (pixel - glm::dvec2(size) * 0.5) / get_pixels_per_unit(depth);
        return eye + forward * depth + right * offset.x + up * offset.y;
    }

    /// Returns the same view in the coordinates that `rotation` maps to this view's.
    View to_local(const glm::dmat3& rotation) const {
        return {eye * rotation, right * rotation, up * rotation,  forward * rotation,
                size,           focal_pixels,     is_orthographic};
    }

    bool operator==(const View&) const = default;
};

}  // namespace cairn
