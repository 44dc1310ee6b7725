#pragma once

#include "octree/points/cloud_info.h"

namespace cairn {

/// Parses WKT, an authority code such as "EPSG:2992+6360", or a PROJ string. A `definition` that PROJ rejects is
/// preserved and named "unknown".
CoordinateSystem parse_coordinate_system(const std::string& definition);

/// Applies units that were specified separately from the definition; unknown units are ignored. If they override the
/// units of `system`, its definition is rewritten so that exports include them.
CoordinateSystem with_units(CoordinateSystem system, const LengthUnit& horizontal, const LengthUnit& vertical);

/// Looks up a unit by `epsg_code`, such as 9002 for the foot.
LengthUnit find_length_unit(int epsg_code);

/// Returns the definition unchanged if it is WKT, otherwise converted to WKT1. A system with only a unit becomes a
/// LOCAL_CS. Returns an empty string if there is no definition.
std::string to_wkt(const CoordinateSystem& system);

/// Returns the horizontal CRS as a PROJ string, or an empty string if it has no such representation.
std::string to_proj_string(const CoordinateSystem& system);

/// Transforms x and y of `points` to WGS 84 longitude and latitude; z is unchanged. Returns nullopt if `system` is
/// unknown or a point cannot be transformed.
std::optional<std::vector<glm::dvec3>> to_wgs84(const CoordinateSystem& system, std::vector<glm::dvec3> points);

/// Returns a string that is equal for systems with the same projection, regardless of notation and datum. Empty if
/// `system` is unknown.
std::string compute_projection_signature(const CoordinateSystem& system);

}  // namespace cairn
