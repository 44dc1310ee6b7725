#include "octree/measure/measurement.h"

#include <fmt/core.h>
#include <glm/trigonometric.hpp>

#include <numeric>

namespace cairn {
namespace {

MeasurementResult measure_polyline(std::span<const glm::dvec3> points, const DistanceMetric& metric) {
    double length = 0;
    double horizontal_length = 0;
    for (std::size_t i = 1; i < points.size(); ++i) {
        const glm::dvec3 segment = metric.compute_level_displacement(points[i - 1], points[i]);
        length += glm::length(segment);
        horizontal_length += glm::length(glm::dvec2(segment));
    }
    const double height_difference = metric.compute_level_displacement(points.front(), points.back()).z;
    return {{{"length", Dimension::length, length},
             {"horizontal", Dimension::length, horizontal_length},
             {"vertical", Dimension::length, height_difference},
             {"slope", Dimension::degrees, glm::degrees(std::atan2(height_difference, horizontal_length))}}};
}

MeasurementResult measure_angle(std::span<const glm::dvec3> points, const DistanceMetric& metric) {
    const glm::dvec3 first_edge = metric.compute_displacement(points[1], points[0]);
    const glm::dvec3 second_edge = metric.compute_displacement(points[1], points[2]);
    if (glm::length(first_edge) == 0 || glm::length(second_edge) == 0)
        return {{}, "two vertices of the angle coincide"};
    const double radians =
        std::atan2(glm::length(glm::cross(first_edge, second_edge)), glm::dot(first_edge, second_edge));
    return {{{"angle", Dimension::degrees, glm::degrees(radians)}}};
}

/// Tests the polygon `vertices` projected along `normal`.
bool is_self_intersecting(std::span<const glm::dvec3> vertices, const glm::dvec3& normal) {
    const auto get_vertex = [&](std::size_t i) { return vertices[i % vertices.size()]; };
    const auto separates_endpoints = [&](std::size_t edge, std::size_t other_edge) {
        const glm::dvec3 edge_normal = glm::cross(normal, get_vertex(edge + 1) - get_vertex(edge));
        return glm::dot(edge_normal, get_vertex(other_edge) - get_vertex(edge)) *
                   glm::dot(edge_normal, get_vertex(other_edge + 1) - get_vertex(edge)) <
               0;
    };
    for (std::size_t i = 2; i < vertices.size(); ++i) {
        for (std::size_t j = i + 1 == vertices.size() ? 1 : 0; j + 1 < i; ++j) {
            if (separates_endpoints(i, j) && separates_endpoints(j, i)) return true;
        }
    }
    return false;
}

MeasurementResult measure_polygon(std::span<const glm::dvec3> points, const DistanceMetric& metric, bool is_plan_view) {
    const glm::dvec3 scale = metric.get_scale(compute_centroid(points));
    const glm::dvec3 up = metric.get_level_axes(compute_centroid(points))[2];
    std::vector<glm::dvec3> vertices;
    glm::dvec3 doubled_area(0);
    glm::dvec3 max_triangle_area(0);
    double perimeter = 0;
    for (glm::dvec3 edge_start = points.back(); const glm::dvec3& edge_end : points) {
        vertices.push_back((edge_end - points.front()) * scale);
        const glm::dvec3 triangle_area = glm::cross((edge_start - points.front()) * scale, vertices.back());
        doubled_area += triangle_area;
        if (glm::length(triangle_area) > glm::length(max_triangle_area)) max_triangle_area = triangle_area;
        perimeter += glm::length(metric.compute_displacement(edge_start, edge_end));
        edge_start = edge_end;
    }
    // The signed areas of a self-intersecting polygon can cancel, so fall back to the normal of the largest triangle.
    const glm::dvec3 normal =
        glm::length(doubled_area) > glm::length(max_triangle_area) / 2 ? doubled_area : max_triangle_area;
    if (is_self_intersecting(vertices, is_plan_view ? up : normal)) return {{}, "the outline crosses itself"};
    MeasurementResult result{{{"plan_area", Dimension::area, std::abs(glm::dot(doubled_area, up)) / 2},
                              {"perimeter", Dimension::length, perimeter}}};
    if (!is_plan_view)
        result.quantities.insert(result.quantities.begin(), {"area", Dimension::area, glm::length(doubled_area) / 2});
    return result;
}

}  // namespace

MeasurementResult evaluate_measurement(const Measurement& measurement, const DistanceMetric& metric) {
    if (measurement.points.size() < get_kind_info(measurement.kind).shape.min_vertex_count) return {};
    switch (measurement.kind) {
        case MeasurementKind::distance: return measure_polyline(measurement.points, metric);
        case MeasurementKind::area: return measure_polygon(measurement.points, metric, false);
        case MeasurementKind::angle: return measure_angle(measurement.points, metric);
        case MeasurementKind::volume: return measure_polygon(measurement.points, metric, true);
        case MeasurementKind::note: break;
    }
    return {};
}

std::string format_quantity(const Quantity& quantity, const DistanceMetric& metric) {
    if (quantity.dimension == Dimension::degrees) return fmt::format("{:.2f}°", quantity.value);
    if (quantity.dimension == Dimension::percent) return fmt::format("{:.0f}%", quantity.value);
    // Small values get three significant digits. Magnitudes up to 1e-7 are rounding error and print as 0.
    const double magnitude = std::abs(quantity.value);
    const int default_decimals = quantity.dimension == Dimension::length ? 3 : 2;
    const int decimals = magnitude > 1e-7
                             ? std::max(default_decimals, 2 - static_cast<int>(std::floor(std::log10(magnitude))))
                             : default_decimals;
    constexpr std::array exponent_suffixes{"", "²", "³"};
    return fmt::format("{:.{}f} {}{}", magnitude > 1e-7 ? quantity.value : 0.0, decimals, metric.get_unit(),
                       exponent_suffixes.at(static_cast<std::size_t>(quantity.dimension)));
}

glm::dvec3 compute_centroid(std::span<const glm::dvec3> points) {
    return std::accumulate(points.begin(), points.end(), glm::dvec3(0)) / static_cast<double>(points.size());
}

}  // namespace cairn
