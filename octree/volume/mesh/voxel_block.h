#pragma once

#include "octree/points/point_block.h"
#include "octree/query/clip.h"
#include "octree/volume/volume_info.h"

namespace cairn {

inline constexpr glm::vec3 sun_direction{-0.12F, -0.62F, 0.775F};

/// The exposed voxel faces of a node. They are drawn as quads or, when small on screen, as points at their centers.
struct Faces {
    /// A corner is packed into three 10-bit fields, x lowest, each (coordinate + 1) * `corner_steps`.
    static constexpr int corner_steps = 14;
    /// The shade at which a corner has the same color as the point of its face.
    static constexpr int neutral_shade = 128;
    /// Width in voxels of the point that represents a face: the face diagonal.
    static constexpr float point_width = 1.42F;

    glm::dmat4 local_to_world{1};  ///< Transforms the voxel coordinates of the node to world space.
    /// One point per face, with lighting applied. The top byte of the color is the opacity.
    PointBlock points;
    /// Counterclockwise as seen from outside, in world space. Corners 0 and 2 form the diagonal.
    std::array<std::vector<std::uint32_t>, 4> corners;
    std::vector<std::uint32_t> shades;  ///< One byte per corner.
    /// Faces are sorted by octant, then by side. Each group starts at `group_starts[6 * octant + side]`.
    std::array<std::uint32_t, 49> group_starts{};
    bool is_axis_aligned = true;  ///< True if every face normal is parallel to the axis of its side.

    /// Returns the corner in the voxel coordinates of the node.
    glm::dvec3 get_corner(std::size_t corner_index, std::size_t face_index) const {
        const std::uint32_t packed_corner = corners[corner_index][face_index];
        return glm::dvec3(packed_corner & 1023U, packed_corner >> 10U & 1023U, packed_corner >> 20U) /
                   double{corner_steps} -
               1.0;
    }

    bool has_octant_faces(std::size_t octant) const { return group_starts[6 * octant] != group_starts[6 * octant + 6]; }
    std::size_t get_memory_bytes() const {
        return points.get_memory_bytes() + shades.size() * 5 * sizeof(std::uint32_t);
    }
};

/// The fog of a node, cropped to nonzero density, with a halo for interpolation.
struct Fog {
    VoxelBox box;
    /// x varies fastest. Each texel is 255 * sqrt(density / peak), which preserves low densities.
    std::vector<std::uint8_t> texels;
    float relative_peak_density = 0;  ///< Fraction of the peak density of the volume.
    float extinction = 0;             ///< Optical depth of one voxel of this node at the peak density of the volume.
    std::array<VoxelBox, 8> octant_bounds{};  ///< Per octant, the region that rays must traverse.
};

/// The render data of a voxel node.
struct VoxelBlock {
    glm::dmat4 local_to_world{1};  ///< Transforms the voxel coordinates of the node to world space.
    Clip applied_clip;             ///< The clip that the voxels were cut with, if any.
    Faces opaque;
    Faces translucent;  ///< Water and glass.
    Fog fog;
    std::vector<VoxelBox> tiles;  ///< The largest uniform cubes.

    /// Returns the cost against the point budget.
    std::uint64_t get_cost() const { return opaque.points.count + translucent.points.count + fog.texels.size() / 32; }
    std::size_t get_memory_bytes() const {
        return opaque.get_memory_bytes() + translucent.get_memory_bytes() + fog.texels.size() +
               tiles.size() * sizeof(VoxelBox);
    }

    double get_voxel_size() const { return compute_voxel_size(local_to_world); }

    bool has_octant_content(unsigned octant) const {
        return opaque.has_octant_faces(octant) || translucent.has_octant_faces(octant) ||
               !fog.octant_bounds[octant].empty();
    }
};

/// Returns `clip` if it may reject part of the node at `local_to_world`, including the halo; otherwise an unset clip.
inline Clip get_effective_clip(const glm::dmat4& local_to_world, const Clip& clip) {
    const Box box = OrientedBox::from_box({glm::dvec3(-2), glm::dvec3(brick_edge + 2)}, local_to_world).get_bounds();
    return clip.classify_overlap(box) == Overlap::full ? Clip{} : clip;
}

using VoxelBlockPtr = std::shared_ptr<const VoxelBlock>;

}  // namespace cairn
