#pragma once

#include "loaders/formats/common/point_writer.h"
#include "octree/measure/measurement.h"

namespace cairn {

/// Quotes `text` as a CSV field if needed, and prevents spreadsheets from evaluating it as a formula.
std::string escape_csv_field(std::string_view text);

/// Writes numbers with round-trip precision.
std::unique_ptr<PointWriter> make_csv_writer(const WriterContext& context);

/// Returns one row per measurement, with one column per quantity key and the geometry as WKT.
std::string format_measurements_csv(std::span<const EvaluatedMeasurement> measurements,
                                    const CoordinateSystem& coordinate_system);

}  // namespace cairn
