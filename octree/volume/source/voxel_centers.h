#pragma once

#include "octree/reader/point_reader.h"
#include "octree/volume/brick.h"

namespace cairn {

/// Returns the record layout: the world position, followed by the color and `opacity`, the `distance` or the `density`.
RecordLayout make_voxel_center_layout(const VolumeInfo& volume);

/// Emits one record for each voxel of `level` that the node represents: all voxels if the node is at `level`, otherwise
/// those of its octants without a child. Tiles are expanded only where `should_include` accepts their bounds.
void emit_voxel_centers(const Brick& brick, const VolumeInfo& volume, const NodeKey& key, int level,
                        const std::function<bool(const Box&)>& should_include, const RecordSink& sink);

}  // namespace cairn
