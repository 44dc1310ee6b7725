#include "octree/volume/volume_info.h"

#include "octree/core/error.h"
#include "octree/core/oriented_box.h"

#include <glm/ext/matrix_transform.hpp>

namespace cairn {

void VoxelTotals::add(const VoxelTotals& other) {
    count += other.count;
    box.expand(other.box);
    density_sum += other.density_sum;
    peak_density = std::max(peak_density, other.peak_density);
}

void VolumeInfo::fit_root(const VoxelBox& content_bounds, int alignment) {
    const VoxelBox bounds = content_bounds.empty() ? VoxelBox{Coord(0), Coord(0)} : content_bounds;
    // The data fills at most half of the root edge, which keeps the root small enough for any budget.
    for (depth = std::countr_zero(static_cast<unsigned>(alignment / octant_edge_voxels));; ++depth) {
        origin = bounds.min & -std::max(alignment, 1 << depth);
        if (glm::all(glm::lessThanEqual((bounds.max - origin) >> depth, Coord(octant_edge_voxels)))) return;
    }
}

NodeKey VolumeInfo::get_node_key(int level, const Coord& corner) const {
    return {static_cast<std::uint32_t>(depth - level), (corner - (origin >> level)) / brick_edge};
}

glm::dmat4 VolumeInfo::get_node_transform(const NodeKey& key) const {
    return glm::translate(glm::scale(transform, glm::dvec3(std::ldexp(1.0, get_level(key)))),
                          glm::dvec3(get_node_corner(key)));
}

void check_transform(const glm::dmat4& transform) {
    const double voxel_size = compute_voxel_size(transform);
    if (!(voxel_size > 1e-12 && voxel_size < 1e12))
        throw_error(DiagnosticCode::limit_exceeded, "voxel size is {:g} (expected 1e-12 to 1e12)", voxel_size);
    const double determinant = glm::determinant(glm::dmat3(transform));
    if (!std::isnormal(determinant) || !is_finite(transform[3])) {
        throw_error(
            DiagnosticCode::corrupt_data,
            "the voxel transform is singular or not finite: determinant is {:g}, translation is ({:g}, {:g}, {:g})",
            determinant, transform[3].x, transform[3].y, transform[3].z);
    }
    if (const glm::dvec4 last_row = glm::transpose(transform)[3]; last_row != glm::dvec4(0, 0, 0, 1)) {
        throw_error(
            DiagnosticCode::unsupported,
            "the voxel transform is not affine: the last row is ({:g}, {:g}, {:g}, {:g}) (expected (0, 0, 0, 1))",
            last_row.x, last_row.y, last_row.z, last_row.w);
    }

    // A double must distinguish the opposite faces of a voxel at any valid coordinate.
    const glm::dvec3 voxel_extent =
        OrientedBox::from_box({glm::dvec3(0), glm::dvec3(1)}, transform).get_bounds().size();
    const double min_extent = std::min({voxel_extent.x, voxel_extent.y, voxel_extent.z});
    const double max_distance = glm::length(transform[3]) + max_voxel_coord * voxel_size;
    if (!(max_distance < 1e15 * min_extent)) {
        throw_error(DiagnosticCode::limit_exceeded,
                    "voxels are too thin for double precision: thickness is {:g} (minimum {:g})", min_extent,
                    max_distance / 1e15);
    }
}

}  // namespace cairn
