#pragma once

#include "octree/volume/brick.h"
#include "octree/volume/mesh/voxel_block.h"

namespace cairn {

/// Builds the exposed faces or the fog texture of `brick`.
VoxelBlock build_voxel_block(const Brick& brick, const VolumeInfo& volume, int level, const glm::dmat4& local_to_world);

}  // namespace cairn
