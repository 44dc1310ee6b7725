#pragma once

#include "octree/points/distance_metric.h"

namespace cairn {

enum class MeasurementKind : std::uint8_t { distance, area, angle, volume, note };

/// The vertex count limits of a polyline or polygon, and whether it is closed.
struct PathShape {
    std::size_t min_vertex_count = 2;
    std::size_t max_vertex_count = 1000;
    bool is_closed = false;
};

struct MeasurementKindInfo {
    std::string_view name;
    PathShape shape;
};

/// Indexed by `MeasurementKind`.
inline constexpr std::array<MeasurementKindInfo, 5> measurement_kinds{{
    {"distance", {}},
    {"area", {.min_vertex_count = 3, .is_closed = true}},
    {"angle", {3, 3}},
    {"volume", {.min_vertex_count = 3, .is_closed = true}},
    {"note", {1, 1}},
}};

constexpr const MeasurementKindInfo& get_kind_info(MeasurementKind kind) {
    return measurement_kinds[static_cast<std::size_t>(kind)];
}

struct Measurement {
    MeasurementKind kind = MeasurementKind::distance;
    std::vector<glm::dvec3> points{};  ///< In the coordinate system of the data.
    std::string name{};
    std::string note{};
    /// The height of a volume's horizontal base plane. If nullopt, the base is the best-fit plane of `points`.
    std::optional<double> base_height{};

    bool operator==(const Measurement&) const = default;
};

enum class Dimension : std::uint8_t { length, area, volume, degrees, percent };

/// All valid values of `Quantity::key`.
inline constexpr auto quantity_keys =
    std::to_array<std::string_view>({"length", "horizontal", "vertical", "slope", "angle", "area", "plan_area",
                                     "perimeter", "cut", "fill", "net", "covered"});

struct Quantity {
    std::string_view key;
    Dimension dimension;
    double value;
};

struct MeasurementResult {
    std::vector<Quantity> quantities{};  ///< The primary quantity is first.
    std::string warning{};               ///< Why `quantities` is empty or unreliable.
};

struct EvaluatedMeasurement : Measurement, MeasurementResult {};

/// Computes the quantities that depend only on `measurement.points`. For a volume, these describe only its outline.
MeasurementResult evaluate_measurement(const Measurement& measurement, const DistanceMetric& metric);

/// Formats `quantity` for display, for example "12.345 m²".
std::string format_quantity(const Quantity& quantity, const DistanceMetric& metric);

glm::dvec3 compute_centroid(std::span<const glm::dvec3> points);

}  // namespace cairn
