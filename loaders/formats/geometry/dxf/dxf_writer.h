#pragma once

#include "loaders/formats/common/point_writer.h"
#include "octree/measure/measurement.h"

namespace cairn {

/// Writes a profile as DXF points at (distance, height), with one layer per classification.
std::unique_ptr<PointWriter> make_dxf_writer(const WriterContext& context);

/// Returns polylines and labels in source coordinates, with one layer per measurement kind.
std::string format_measurements_dxf(std::span<const EvaluatedMeasurement> measurements,
                                    const CoordinateSystem& coordinate_system);

}  // namespace cairn
