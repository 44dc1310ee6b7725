#include "loaders/formats/registry/measurement_formats.h"

#include "loaders/formats/geometry/dxf/dxf_writer.h"
#include "loaders/formats/geometry/geojson/geojson_writer.h"
#include "loaders/formats/points/csv/csv_writer.h"
#include "octree/core/string_utils.h"

#include <fmt/format.h>

#include <array>

namespace cairn {

std::span<const MeasurementFormat> get_measurement_formats() {
    static constexpr std::array formats{
        MeasurementFormat{".csv", format_measurements_csv},
        MeasurementFormat{".geojson", format_measurements_geojson},
        MeasurementFormat{".dxf", format_measurements_dxf},
    };
    return formats;
}

const MeasurementFormat& find_measurement_format(const std::filesystem::path& path) {
    std::vector<std::string_view> extensions;
    for (const MeasurementFormat& format : get_measurement_formats()) {
        if (format.extension == to_lower_case(path.extension().string())) return format;
        extensions.push_back(format.extension);
    }
    throw_diagnostic({DiagnosticCode::invalid_argument,
                      fmt::format("the file extension must be one of {}", fmt::join(extensions, ", ")), path.string()});
}

}  // namespace cairn
