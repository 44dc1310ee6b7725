#pragma once

#include "octree/volume/volume_info.h"

#include <cmath>

namespace cairn {

/// Computes the totals of the voxels within `box` of a level 0 `tree`. `box` must be aligned to leaves.
template <typename Tree>
VoxelTotals compute_voxel_totals(const Tree& tree, const VoxelBox& box, VolumeKind kind) {
    VoxelTotals totals;
    const auto is_counted = [&](Voxel value) { return kind != VolumeKind::surface || value != interior_sentinel; };
    const auto add_density = [&](Voxel value, std::uint64_t voxel_count) {
        totals.density_sum += get_density(value) * static_cast<double>(voxel_count);
        totals.peak_density = std::max(totals.peak_density, get_density(value));
    };
    const auto on_tile = [&](const VoxelBox& tile, Voxel value) {
        if (is_counted(value)) totals.add({tile.intersect(box).get_voxel_count(), tile.intersect(box)});
        if (kind == VolumeKind::fog) add_density(value, tile.intersect(box).get_voxel_count());
    };
    const auto on_leaf = [&](const Coord& origin, const Tree::Leaf& leaf) {
        const typename Tree::Mask counted_mask =
            kind == VolumeKind::surface ? leaf.make_mask(is_counted) : leaf.get_active_mask();
        totals.count += counted_mask.count();
        if (!totals.box.contains(VoxelBox::from_origin_and_size(origin, Tree::Leaf::span))) {
            VoxelBox leaf_bounds;
            counted_mask.for_each([&](unsigned slot) { leaf_bounds.expand(Tree::Leaf::Shape::get_slot_coord(slot)); });
            if (!leaf_bounds.empty()) totals.box.expand(leaf_bounds.with_offset(origin));
        }
        if (kind == VolumeKind::fog) leaf.for_each([&](unsigned, Voxel value) { add_density(value, 1); });
    };
    tree.visit(box, on_tile, on_leaf);
    return totals;
}

}  // namespace cairn
