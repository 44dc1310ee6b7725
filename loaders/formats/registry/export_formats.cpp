#include "loaders/formats/registry/export_formats.h"

#include "loaders/formats/geometry/dxf/dxf_writer.h"
#include "loaders/formats/points/csv/csv_writer.h"
#include "loaders/formats/points/las/las_writer.h"
#include "loaders/formats/points/laz/laz_compressor.h"
#include "loaders/formats/points/ply/ply_writer.h"

#include <array>

namespace cairn {

std::span<const ExportFormat> get_export_formats() {
    static constexpr std::array formats{
        ExportFormat{".laz", make_las_writer, compress_las},
        ExportFormat{".las", make_las_writer},
        ExportFormat{".ply", make_ply_writer},
        ExportFormat{".csv", make_csv_writer},
        ExportFormat{.extension = ".dxf", .make_writer = make_dxf_writer, .supports_point_clouds = false},
    };
    return formats;
}

}  // namespace cairn
