#pragma once

#include "loaders/dataset/open/open_dataset.h"
#include "loaders/formats/common/conversion.h"
#include "octree/query/corridor.h"
#include "octree/query/point_filter.h"

namespace cairn {

class FileSystem;

struct ExportRequest {
    /// The URIs of each layer. All layers are merged into one point cloud.
    std::vector<std::vector<std::string>> layers;
    PointFilter filter;
    std::optional<ProfileLine> profile;
    std::filesystem::path output_path;  ///< The extension selects the format.
    bool overwrite = false;
    /// If true, a filter that applies to no layer is ignored, as in rendering. A filter that applies to only some
    /// layers is always an error.
    bool allows_unused_filters = false;
};

std::vector<std::string> flatten_layers(std::span<const std::vector<std::string>> layers);

/// Returns extensions such as ".laz".
std::vector<std::string_view> list_export_extensions(bool for_profile);
bool has_export_extension(const std::filesystem::path& output_path, bool for_profile);

/// Streams the selected points, or voxel centers, to `request.output_path` at full density. For an octree, or raw files
/// with a cached index, reads only the nodes that may contain selected points. The file is written atomically by
/// `write_output` and never replaces an input.
ConversionResult export_points(const ExportRequest& request, FileSystem& file_system, const LoadOptions& options,
                               const TaskContext& task);

}  // namespace cairn
