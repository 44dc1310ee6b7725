#pragma once

#include "octree/core/octant.h"
#include "octree/core/oriented_box.h"
#include "octree/tree/node_key.h"
#include "octree/volume/voxel.h"
#include "octree/voxels/coord.h"

#include <string>
#include <vector>

namespace cairn {

/// Edge length of a node in voxels of its level. A voxel of level k is 2^k voxels of level 0 wide.
inline constexpr int brick_edge = 64;
inline constexpr int octant_edge_voxels = brick_edge / 2;

/// Maximum absolute voxel coordinate on any axis.
inline constexpr int max_voxel_coord = 1 << 28;

/// Volume metadata that is known before the voxels are read.
struct VolumeStyle {
    VolumeKind kind = VolumeKind::blocks;
    /// Transforms voxel coordinates to world space. Voxel (0, 0, 0) is the cube from 0 to 1.
    glm::dmat4 transform{1};
    bool is_y_up = false;   ///< The y and z axes of the file are swapped on import.
    bool has_color = true;  ///< If false, blocks are colored by elevation.
    float band_width = 0;   ///< For a surface: the maximum stored distance.
    bool is_from_points = false;
    std::string grid_name;
    std::vector<std::string> grid_names;  ///< All supported grids in the file.
};

/// Totals over the voxels of level 0, with tiles expanded.
struct VoxelTotals {
    std::uint64_t count = 0;
    VoxelBox box;
    double density_sum = 0;  ///< For fog only.
    float peak_density = 0;

    void add(const VoxelTotals& other);
};

/// Metadata of a volume and of its octree.
struct VolumeInfo : VolumeStyle {
    VoxelTotals totals;
    std::vector<Coord> outline{};  ///< The extreme corners of the volume, if known.
    bool is_count_estimated = false;
    Coord origin{0};  ///< The minimum voxel coordinate of the root.
    int depth = 0;    ///< The level of detail of the root.

    /// Sets `origin` and `depth` so that the root contains `content_bounds` and nodes align to multiples of
    /// `alignment`.
    void fit_root(const VoxelBox& content_bounds, int alignment);

    int get_level(const NodeKey& key) const { return depth - static_cast<int>(key.level); }

    /// Returns the minimum corner of the node, in voxels of its own level.
    Coord get_node_corner(const NodeKey& key) const {
        return (origin >> get_level(key)) + Coord(key.cell) * brick_edge;
    }
    NodeKey get_node_key(int level, const Coord& corner) const;

    /// Returns the transform from the voxel coordinates of the node to world space.
    glm::dmat4 get_node_transform(const NodeKey& key) const;
};

/// Throws if `transform` is singular, or maps voxels outside the floating-point range.
void check_transform(const glm::dmat4& transform);

/// Returns the length of the longest voxel edge.
inline double compute_voxel_size(const glm::dmat4& transform) {
    return std::max({glm::length(transform[0]), glm::length(transform[1]), glm::length(transform[2])});
}

/// Returns the continuous region that `voxels` occupy.
inline Box to_continuous_box(const VoxelBox& voxels) {
    return {voxels.min, glm::dvec3(voxels.max) + 1.0};
}

/// Returns the voxels of `octant` in node coordinates.
inline VoxelBox get_octant_box(unsigned octant) {
    return VoxelBox::from_origin_and_size(Coord(decode_octant(octant)) * octant_edge_voxels, Coord(octant_edge_voxels));
}

}  // namespace cairn
