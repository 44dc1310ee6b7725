#pragma once

#include "octree/measure/measurement.h"

#include <filesystem>

namespace cairn {

struct MeasurementFormat {
    std::string_view extension;
    std::string (*write)(std::span<const EvaluatedMeasurement> measurements, const CoordinateSystem& system);
};

std::span<const MeasurementFormat> get_measurement_formats();

/// Selects the format by the extension of `path`. Throws an `Error` that lists the supported extensions if none
/// matches.
const MeasurementFormat& find_measurement_format(const std::filesystem::path& path);

}  // namespace cairn
