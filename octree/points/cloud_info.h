#pragma once

#include "octree/core/box.h"
#include "octree/core/diagnostic.h"
#include "octree/points/attribute.h"
#include "octree/points/up_axis.h"

#include <glm/vec2.hpp>

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace cairn {

struct LengthUnit {
    std::string name = "unknown";
    double meters_per_unit = 0;  ///< 0 if the unit is unknown or angular.

    bool operator==(const LengthUnit&) const = default;
};

/// Returns the length of one degree of longitude (x) and of latitude (y).
glm::dvec2 compute_meters_per_degree(double latitude_degrees);

struct CoordinateSystem {
    /// WKT, an authority code or a PROJ string. Empty if the data declares no coordinate system.
    std::string definition;
    std::string name;
    bool is_geographic = false;  ///< x and y are longitude and latitude, in degrees.
    LengthUnit horizontal_unit;
    LengthUnit vertical_unit;
    /// The GeoTIFF records of a LAS file by record ID, if its keys yield no `definition`. Used only for export.
    std::map<std::uint16_t, std::vector<std::byte>> geotiff_records{};
    UpAxis up_axis = UpAxis::z;  ///< As the format or the definition implies.

    /// Returns the per-axis factors that convert coordinates near `position` to `vertical_unit`. All 1 unless
    /// `is_geographic`.
    glm::dvec3 get_axis_scale(const glm::dvec3& position) const;

    bool is_known() const { return !name.empty() || horizontal_unit.meters_per_unit > 0; }
    bool operator==(const CoordinateSystem&) const = default;
};

/// The metadata from the headers of a dataset.
struct CloudInfo {
    std::string name;
    std::string format;
    Box bounds;  ///< A hint only: may be empty or stale.
    std::optional<std::uint64_t> point_count;
    std::vector<Attribute> attributes;
    CoordinateSystem coordinate_system;
    /// One for each part of the input that is known to be missing.
    Diagnostics diagnostics;
};

}  // namespace cairn
