#pragma once

#include "octree/volume/source/voxel_source.h"

namespace cairn {

/// Returns a synthetic landscape of 16,384 × 16,384 × 256 blocks. Nodes are generated deterministically on demand.
VoxelSourcePtr open_world_demo();

}  // namespace cairn
