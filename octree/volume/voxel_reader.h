#pragma once

#include "octree/core/task_context.h"
#include "octree/points/cloud_info.h"
#include "octree/volume/volume_info.h"
#include "octree/voxels/sparse_tree.h"

#include <variant>

namespace cairn {

using VolumeTree = BasicVolumeTree<Voxel>;
using LandscapeTree = BasicLandscapeTree<Voxel>;

/// A part of a volume that fits in memory.
struct VoxelChunk {
    /// The faces of `core` lie on multiples of this, or at `max_voxel_coord`.
    static constexpr int edge_length = 512;
    /// A chunk also contains the voxels of its neighbors up to this distance outside `core`.
    static constexpr int margin = 16;

    std::variant<VolumeTree, LandscapeTree> voxels;
    VoxelBox core{Coord(-max_voxel_coord), Coord(max_voxel_coord - 1)};
    Diagnostics diagnostics{};  ///< Read errors, each with its file as the source.
};

/// A volume without levels of detail, read from a file or voxelized from a point cloud.
struct VoxelReader {
    CloudInfo cloud;  ///< The name, format, coordinate system and known diagnostics.
    VolumeStyle style;
    std::size_t chunk_count = 1;
    /// Called once for each chunk, concurrently. The cores of chunks do not overlap.
    std::function<VoxelChunk(std::size_t chunk_index)> read_chunk;
};

/// Wraps a volume that is already in memory. Throws if `chunk` has voxels beyond `max_voxel_coord`.
VoxelReader make_in_memory_reader(std::string format, VolumeStyle style, VoxelChunk chunk);

/// Reads all chunks in parallel. Returns the diagnostics of `reader` and of the chunks.
Diagnostics read_voxel_chunks(const VoxelReader& reader, const std::function<void(const VoxelChunk&)>& sink,
                              const TaskContext& task);

struct VoxelScanResult {
    VoxelTotals totals;
    Diagnostics diagnostics;
};

VoxelScanResult scan_voxels(const VoxelReader& reader);

/// Returns the bounds of the leaves and tiles of `tree` within `box`.
template <typename Tree>
VoxelBox compute_occupied_box(const Tree& tree, const VoxelBox& box) {
    VoxelBox occupied_bounds;
    tree.visit(
        box, [&](const VoxelBox& tile, Voxel) { occupied_bounds.expand(tile); },
        [&](const Coord& origin, const auto&) {
            occupied_bounds.expand(VoxelBox::from_origin_and_size(origin, Tree::Leaf::span));
        });
    return occupied_bounds.intersect(box);
}

}  // namespace cairn
