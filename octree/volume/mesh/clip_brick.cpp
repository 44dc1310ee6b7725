#include "octree/volume/mesh/clip_brick.h"

namespace cairn {

void clip_brick(Brick& brick, bool has_blocks, const glm::dmat4& local_to_world, const Clip& clip) {
    using Shape = BrickTree::Leaf::Shape;
    if (!clip.is_set()) return;
    const auto get_padded_overlap = [&](const VoxelBox& voxels) {
        return clip.classify_overlap(
            OrientedBox::from_box(to_continuous_box(voxels.with_margin(1)), local_to_world).get_bounds());
    };
    Brick::padded_bounds.to_coarse_grid(Shape::bits).for_each([&](const Coord& cell) {
        const VoxelBox box = VoxelBox::from_origin_and_size(cell * Shape::size, Shape::size);
        const Overlap overlap = get_padded_overlap(box);
        if (overlap == Overlap::none) brick.voxels.erase(box);
        if (overlap != Overlap::partial) return;
        auto writer = brick.voxels.make_writer();
        writer.get_cell(box.min).get_active_mask().for_each([&](unsigned slot) {
            const Coord voxel = box.min + Shape::get_slot_coord(slot);
            if (!clip.contains(local_to_world * glm::dvec4(glm::dvec3(voxel) + 0.5, 1))) {
                writer.erase(voxel);
            } else if (has_blocks && get_padded_overlap({voxel, voxel}) != Overlap::full) {
                writer.set(voxel, *writer.find(voxel) & ~full_bit);
            }
        });
    });
    brick.voxels.prune();
}

}  // namespace cairn
