#pragma once

#include "octree/measure/measurement.h"

namespace cairn {

/// Returns RFC 7946 GeoJSON (longitude, latitude, meters). If `coordinate_system` is unknown, writes source coordinates
/// and states this in the "description" member.
std::string format_measurements_geojson(std::span<const EvaluatedMeasurement> measurements,
                                        const CoordinateSystem& coordinate_system);

}  // namespace cairn
