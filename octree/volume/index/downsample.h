#pragma once

#include "octree/volume/voxel_reader.h"

namespace cairn {

/// Returns the level of detail above `level`, in which each voxel represents 2 × 2 × 2 voxels of `fine_tree`.
///
/// A coarse block is active if any of its eight children is, so thin walls are preserved and a coarse level encloses
/// the finer one. Its color is the mean of the exposed blocks. Coarse fog has the mean density. Tiles remain tiles.
template <typename Tree>
Tree downsample_tree(const Tree& fine_tree, VolumeKind kind, int level, float band_width);

extern template VolumeTree downsample_tree(const VolumeTree&, VolumeKind, int, float);
extern template LandscapeTree downsample_tree(const LandscapeTree&, VolumeKind, int, float);

}  // namespace cairn
