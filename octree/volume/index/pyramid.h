#pragma once

#include "octree/volume/source/voxel_source.h"

namespace cairn {

/// Stores a node and returns its byte range. Called concurrently from many threads.
using BrickWriter = std::function<ByteRange(const Brick& brick, VolumeKind kind, int level)>;

using VoxelOverviewCallback = std::function<void(const VoxelReader& coarse_reader)>;

struct Pyramid {
    CloudInfo cloud;
    VolumeInfo volume;
    std::vector<NodeRecord> nodes;  ///< Always includes the root.
};

/// Splits a volume into nodes at all levels of detail. Regions that consist of tiles are not subdivided further than
/// necessary. Holds one chunk per thread in memory, plus the levels at 1/16 resolution and coarser. If set,
/// `on_overview` is called periodically with the chunks processed so far, at 1/16 resolution.
Pyramid build_pyramid(const VoxelReader& reader, const BrickWriter& write_brick, const TaskContext& task,
                      const VoxelOverviewCallback& on_overview = nullptr);

/// Copies the nodes of `source` unchanged. Unreadable nodes are skipped and reported in the diagnostics of the result.
Pyramid copy_pyramid(const VoxelSource& source, const BrickWriter& write_brick, const TaskContext& task);

}  // namespace cairn
