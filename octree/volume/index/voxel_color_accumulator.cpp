#include "octree/volume/index/voxel_color_accumulator.h"

#include <hwy/contrib/sort/vqsort.h>

namespace cairn {
namespace {

using Shape = VolumeTree::Leaf::Shape;
using LeafGrid = NodeShape<7, 7, 7>;

static_assert(VoxelChunk::edge_length + 2 * VoxelChunk::margin <= LeafGrid::size.x * Shape::size.x &&
              VoxelChunk::margin % Shape::size.x == 0);

}  // namespace

void VoxelColorAccumulator::add(std::span<const VoxelSample> samples) {
    std::vector<std::uint64_t> keys(samples.size());
    for (std::size_t i = 0; i < keys.size(); ++i) {
        const Coord voxel = Coord(samples[i].voxel) + VoxelChunk::margin;
        keys[i] = std::uint64_t{LeafGrid::get_slot(voxel >> Shape::bits) * Shape::slot_count + Shape::get_slot(voxel)}
                      << 32U |
                  i;
    }
    hwy::Sorter{}(keys.data(), keys.size(), hwy::SortAscending{});

    std::vector<ColorSum> merged_sums;
    auto previous_it = sums_.begin();
    for (const std::uint64_t key : keys) {
        const auto voxel_index = static_cast<std::uint32_t>(key >> 32U);
        while (previous_it != sums_.end() && previous_it->voxel_index <= voxel_index)
            merged_sums.push_back(*previous_it++);
        if (merged_sums.empty() || merged_sums.back().voxel_index != voxel_index) merged_sums.push_back({voxel_index});
        merged_sums.back().color_and_count += glm::u64vec4(samples[static_cast<std::uint32_t>(key)].color, 1);
    }
    merged_sums.insert(merged_sums.end(), previous_it, sums_.end());
    sums_ = std::move(merged_sums);
}

VolumeTree VoxelColorAccumulator::compute_mean_colors(const Coord& corner, unsigned color_divisor) const {
    VolumeTree blocks;
    std::vector<Voxel> values;
    for (auto sum_it = sums_.begin(); sum_it != sums_.end(); values.clear()) {
        const unsigned leaf_index = sum_it->voxel_index / Shape::slot_count;
        VolumeTree::Mask active_mask;
        for (; sum_it != sums_.end() && sum_it->voxel_index / Shape::slot_count == leaf_index; ++sum_it) {
            active_mask.set(sum_it->voxel_index % Shape::slot_count);
            const glm::dvec4 total(sum_it->color_and_count);
            values.push_back(color_divisor == 0 ? default_block
                                                : make_block(pack_rgb(total / (total.w * color_divisor) + 0.5)));
        }
        blocks.insert_leaf(corner - VoxelChunk::margin + LeafGrid::get_slot_coord(leaf_index) * Shape::size,
                           {active_mask, values});
    }
    return blocks;
}

}  // namespace cairn
