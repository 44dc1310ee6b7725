#pragma once

#include "octree/volume/volume_info.h"
#include "octree/voxels/sparse_tree.h"

namespace cairn {

using BrickTree = SparseTree<Branch<Leaf<Voxel, NodeShape<3, 3, 3>>, NodeShape<4, 4, 4>>, DenseIndex>;

/// The voxels of one node in local coordinates, with a one-voxel halo so that the node can be meshed independently.
struct Brick {
    static constexpr VoxelBox core{Coord(0), Coord(brick_edge - 1)};
    static constexpr VoxelBox padded_bounds{Coord(-1), Coord(brick_edge)};

    BrickTree voxels;
    /// Mask of the octants that have a child. In the other octants, the voxels of this node are exact.
    std::uint8_t refined_octant_mask = 0;
};

/// Returns the octants of `brick` that represent the voxels of level 0 exactly.
inline std::vector<VoxelBox> get_exact_octants(const Brick& brick, const VolumeInfo& volume, const NodeKey& key) {
    std::vector<VoxelBox> octants;
    for (unsigned octant = 0; octant < 8 && (volume.get_level(key) == 0 || volume.kind != VolumeKind::surface);
         ++octant) {
        if ((brick.refined_octant_mask >> octant & 1U) == 0) octants.push_back(get_octant_box(octant));
    }
    return octants;
}

}  // namespace cairn
