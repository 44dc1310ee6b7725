#include "loaders/formats/demo/shape.h"

#include "loaders/formats/demo/noise.h"

#include <cmath>
#include <numbers>

namespace cairn {
namespace {

using glm::vec2;
using glm::vec3;

constexpr float pi = std::numbers::pi_v<float>;

/// The R2 low-discrepancy sequence (Roberts 2018), in fixed point.
vec2 sample_r2_sequence(std::uint32_t index, std::uint32_t seed) {
    const glm::uvec2 fixed_point(index * 3242174889U + hash_integers(seed),
                                 index * 2447445414U + hash_integers(seed, 1));
    return vec2(fixed_point >> 8U) * 0x1p-24F;
}

bool is_axisymmetric(Shape::Type type) {
    return type == Shape::Type::conifer || type == Shape::Type::crown || type == Shape::Type::trunk;
}

SurveyPoint sample_axisymmetric_point(const Shape& shape, const vec2& uv, std::uint32_t index, std::uint32_t seed) {
    const vec2 radial_direction(std::cos(2 * pi * uv.x), std::sin(2 * pi * uv.x));
    float height_fraction = uv.y;
    float radius_fraction = 1;
    float foliage_scale = 1;  // Lower in the gaps between branches, which are also darker.
    vec3 normal(radial_direction, 0);
    if (shape.type == Shape::Type::conifer) {
        radius_fraction = std::sqrt(uv.y);
        height_fraction = 1 - radius_fraction;
        foliage_scale = 0.62F + 0.28F * glm::fract(radius_fraction * 6 +
                                                   0.5F * sample_value_noise(radial_direction * 2.0F + 2.0F, seed));
        normal = vec3(radial_direction * 0.8F, 0.6F);
    } else if (shape.type == Shape::Type::crown) {
        radius_fraction = 2 * std::sqrt(height_fraction * (1 - height_fraction));
        normal = vec3(radial_direction * radius_fraction, 2 * height_fraction - 1);
        foliage_scale = 0.62F + 0.28F * sample_value_noise(vec2(normal) * 2.6F + normal.z * 1.7F + 5.0F, seed);
        height_fraction = 0.5F + (height_fraction - 0.5F) * foliage_scale;
    }
    if (shape.type != Shape::Type::trunk) foliage_scale += 0.1F * hash_to_unit_float(index, seed);
    const vec3 position = shape.origin + vec3(radial_direction * (shape.axis_u.x * radius_fraction * foliage_scale),
                                              shape.axis_v.z * height_fraction);
    return {position, shape.color * compute_lighting(normal) * (1.4F * foliage_scale - 0.2F), shape.classification};
}

vec3 compute_planar_color(const Shape& shape, const vec2& uv) {
    const vec2 size(glm::length(shape.axis_u), glm::length(shape.axis_v));
    if (shape.type == Shape::Type::roof) return shape.color * (0.86F + 0.2F * glm::fract(uv.y * size.y / 0.55F));
    if (shape.type != Shape::Type::wall) return shape.color;
    const vec2 window_counts = glm::max(glm::floor(size / vec2(2.8F, 3.0F)), 1.0F);
    const vec2 window_offset = glm::abs(glm::fract(uv * window_counts) - vec2(0.5F, 0.58F));
    return window_offset.x < 0.17F && window_offset.y < 0.19F ? vec3(0.16F, 0.21F, 0.28F) : shape.color;
}

}  // namespace

float Shape::compute_area() const {
    switch (type) {
        case Type::conifer: return pi * axis_u.x * axis_v.z;
        case Type::crown: return 1.5F * pi * axis_u.x * axis_v.z;
        case Type::trunk: return 2 * pi * axis_u.x * axis_v.z;
        case Type::gable: return glm::length(glm::cross(axis_u, axis_v));
        default: return 1.4F * glm::length(glm::cross(axis_u, axis_v));
    }
}

Box Shape::compute_bounds() const {
    if (is_axisymmetric(type))
        return {origin - vec3(axis_u.x, axis_u.x, 0), origin + vec3(axis_u.x, axis_u.x, axis_v.z)};
    return Box::from_points(
        std::array<glm::dvec3, 4>{origin, origin + axis_u, origin + axis_v, origin + axis_u + axis_v});
}

SurveyPoint Shape::sample_point(std::uint32_t index, std::uint32_t seed) const {
    vec2 uv = sample_r2_sequence(index, seed);
    if (is_axisymmetric(type)) return sample_axisymmetric_point(*this, uv, index, seed);
    if (type == Type::gable) {
        const float width_fraction = std::sqrt(uv.y);
        uv = {0.5F + (uv.x - 0.5F) * width_fraction, 1 - width_fraction};
    }
    return {origin + axis_u * uv.x + axis_v * uv.y,
            compute_planar_color(*this, uv) * compute_lighting(glm::normalize(glm::cross(axis_u, axis_v))),
            classification};
}

}  // namespace cairn
