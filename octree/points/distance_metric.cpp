#include "octree/points/distance_metric.h"

#include <glm/trigonometric.hpp>

namespace cairn {
namespace {

constexpr double web_mercator_radius = 6'378'137;

/// Web Mercator is true to scale only at the equator. At 45° latitude one unit is about 0.7 m.
bool is_web_mercator(const CoordinateSystem& coordinate_system) {
    return std::ranges::any_of(
        std::array{"Pseudo-Mercator", "Web_Mercator", "Web Mercator", "Google Maps Global"},
        [&](const char* name) { return coordinate_system.name.find(name) != std::string::npos; });
}

std::string get_unit_symbol(const LengthUnit& unit) {
    const auto has_length = [&](double meters) { return std::abs(unit.meters_per_unit - meters) < 1e-9; };
    if (has_length(0)) return "units";
    if (has_length(1)) return "m";
    if (has_length(0.3048)) return "ft";
    return has_length(1200.0 / 3937) ? "US ft" : unit.name;
}

}  // namespace

DistanceMetric::DistanceMetric(const CoordinateSystem& coordinate_system) : up_axis_(coordinate_system.up_axis) {
    if (is_web_mercator(coordinate_system)) horizontal_model_ = HorizontalModel::web_mercator;
    if (coordinate_system.is_geographic) horizontal_model_ = HorizontalModel::geographic;
    const LengthUnit unit =
        coordinate_system.is_geographic ? LengthUnit{"metre", 1} : coordinate_system.horizontal_unit;
    if (unit.meters_per_unit > 0 && coordinate_system.vertical_unit.meters_per_unit > 0)
        height_scale_ = coordinate_system.vertical_unit.meters_per_unit / unit.meters_per_unit;
    unit_ = get_unit_symbol(unit);
}

glm::dvec3 DistanceMetric::get_scale(const glm::dvec3& position) const {
    if (horizontal_model_ == HorizontalModel::cartesian) return {1, 1, height_scale_};
    if (horizontal_model_ == HorizontalModel::geographic) return {compute_meters_per_degree(position.y), height_scale_};
    const double latitude = std::atan(std::sinh(position.y / web_mercator_radius));
    const glm::dvec2 degrees_per_unit = glm::degrees(glm::dvec2(1, std::cos(latitude))) / web_mercator_radius;
    return {compute_meters_per_degree(glm::degrees(latitude)) * degrees_per_unit, height_scale_};
}

}  // namespace cairn
