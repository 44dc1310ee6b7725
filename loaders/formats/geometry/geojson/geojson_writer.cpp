#include "loaders/formats/geometry/geojson/geojson_writer.h"

#include "loaders/crs/coordinate_system.h"
#include "loaders/io/text/column_formatter.h"

#include <nlohmann/json.hpp>

namespace cairn {
namespace {

using Json = nlohmann::ordered_json;

Json make_coordinates(std::span<const glm::dvec3> points) {
    Json coordinates = Json::array();
    for (const glm::dvec3& point : points)
        coordinates.push_back({round_coordinate(point.x), round_coordinate(point.y), round_coordinate(point.z)});
    return coordinates;
}

Json make_geometry(MeasurementKind kind, std::vector<glm::dvec3> points) {
    if (points.size() == 1) return {{"type", "Point"}, {"coordinates", make_coordinates(points).front()}};
    if (!get_kind_info(kind).shape.is_closed)
        return {{"type", "LineString"}, {"coordinates", make_coordinates(points)}};
    points.push_back(points.front());
    double signed_double_area = 0;
    for (std::size_t i = 1; i < points.size(); ++i)
        signed_double_area += glm::cross(points[i - 1] - points[0], points[i] - points[0]).z;
    if (signed_double_area < 0) std::ranges::reverse(points);
    return {{"type", "Polygon"}, {"coordinates", Json::array({make_coordinates(points)})}};
}

Json make_properties(const EvaluatedMeasurement& measurement, const DistanceMetric& metric) {
    Json properties{{"name", measurement.name},
                    {"kind", get_kind_info(measurement.kind).name},
                    {"note", measurement.note},
                    {"unit", metric.get_unit()}};
    for (const Quantity& quantity : measurement.quantities)
        properties[std::string(quantity.key)] = round_coordinate(quantity.value);
    if (!measurement.warning.empty()) properties["remark"] = measurement.warning;
    properties["own_coordinates"] = make_coordinates(measurement.points);
    return properties;
}

}  // namespace

std::string format_measurements_geojson(std::span<const EvaluatedMeasurement> measurements,
                                        const CoordinateSystem& coordinate_system) {
    std::vector<glm::dvec3> points;
    for (const EvaluatedMeasurement& measurement : measurements)
        points.insert(points.end(), measurement.points.begin(), measurement.points.end());
    Json collection{{"type", "FeatureCollection"}};
    if (std::optional<std::vector<glm::dvec3>> wgs84_points = to_wgs84(coordinate_system, points)) {
        points = std::move(*wgs84_points);
        const double meters_per_unit = coordinate_system.vertical_unit.meters_per_unit > 0
                                           ? coordinate_system.vertical_unit.meters_per_unit
                                           : coordinate_system.horizontal_unit.meters_per_unit;
        for (glm::dvec3& point : points) point.z *= meters_per_unit > 0 ? meters_per_unit : 1;
    } else {
        collection["description"] = "In the data's own coordinates, whose place on Earth is unknown";
    }
    Json& features = collection["features"] = Json::array();
    for (auto next_point = points.begin(); const EvaluatedMeasurement& measurement : measurements) {
        const auto first_point = std::exchange(next_point, next_point + std::ssize(measurement.points));
        features.push_back({{"type", "Feature"},
                            {"properties", make_properties(measurement, DistanceMetric(coordinate_system))},
                            {"geometry", make_geometry(measurement.kind, {first_point, next_point})}});
    }
    return collection.dump(1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace cairn
