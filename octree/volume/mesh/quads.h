#pragma once

#include "octree/volume/brick.h"

namespace cairn {

/// One exposed face, in brick coordinates.
struct Quad {
    std::array<glm::vec3, 4> corners{};  ///< Counterclockwise as seen from outside.
    glm::vec4 light{1};                  ///< Per corner.
    Voxel block = 0;
};

/// Indexed by 6 * octant + side.
using QuadLists = std::array<std::vector<Quad>, 48>;

struct BrickQuads {
    QuadLists opaque;
    QuadLists translucent;
};

/// Sun and sky lighting that is fixed in world space, so that it can be computed once when a node loads.
class DaylightModel {
public:
    explicit DaylightModel(const glm::dmat4& local_to_world);

    /// `normal` is in voxel coordinates and may have any nonzero length. Returns 1 for an upward normal.
    float compute_light(const glm::vec3& normal) const;

private:
    glm::mat3 normal_to_world_;
};

enum class BlockShading : std::uint8_t {
    cubes,
    /// For coarse blocks, whose steps are downsampling artifacts: lit mostly by a normal estimated from the neighbors.
    softened,
    smooth,  ///< Block colors encode surface normals.
};

/// Builds the block faces adjacent to air, water or glass, with ambient occlusion. At an octant boundary only full
/// neighbors hide a face, because a finer level may be drawn there; this prevents cracks between levels.
BrickQuads build_block_quads(const BrickTree& blocks, BlockShading shading, const DaylightModel& lighting);

/// Builds the zero isosurface as a surface net (Gibson 1998), lit by the gradient. At an octant boundary, a short skirt
/// closes the gap to a coarser neighbor.
BrickQuads build_surface_quads(const BrickTree& distances, float band_width, const DaylightModel& lighting);

}  // namespace cairn
