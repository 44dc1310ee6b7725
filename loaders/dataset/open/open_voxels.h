#pragma once

#include "loaders/dataset/open/open_dataset.h"

namespace cairn {

/// Returns true if `dataset` has voxels or `options` requests voxelization of its points.
bool produces_voxels(const Dataset& dataset, const ReadOptions& options);

/// Requires that `produces_voxels` is true and that `dataset` has no voxel tree.
VoxelReader open_voxel_reader(const Dataset& dataset, const ReadOptions& options, const TaskContext& task);

/// Reads `dataset` as `open_voxel_reader` does, and builds its levels of detail.
Pyramid index_voxels(const Dataset& dataset, const ReadOptions& options, const BrickWriter& write_brick,
                     const TaskContext& task, const VoxelOverviewCallback& on_overview = nullptr);

/// Returns the voxel tree of `dataset`, a cached tree, or a new tree, built in memory or, for large input, in the
/// cache.
VoxelSourcePtr open_voxel_tree(const Dataset& dataset, const LoadOptions& options, const TaskContext& task,
                               const std::function<void(TreeSourcePtr)>& on_overview);

}  // namespace cairn
