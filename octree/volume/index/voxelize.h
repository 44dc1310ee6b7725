#pragma once

#include "octree/reader/point_reader.h"
#include "octree/volume/voxel_reader.h"

#include <filesystem>

namespace cairn {

/// Converts a cloud to blocks of `voxel_size`, in the vertical unit of the cloud. The grid is aligned to the coordinate
/// origin, and each block has the mean color of its points. Points are buffered in a file in `temporary_directory`.
VoxelReader voxelize_points(const PointReader& point_reader, double voxel_size,
                            const std::filesystem::path& temporary_directory, const TaskContext& task);

}  // namespace cairn
