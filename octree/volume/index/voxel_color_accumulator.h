#pragma once

#include "octree/volume/voxel_reader.h"

namespace cairn {

/// A point in a chunk or in its margin.
struct VoxelSample {
    glm::i16vec3 voxel;  ///< Relative to the minimum corner of the core.
    glm::u16vec3 color;
};

/// Sums the point colors in each voxel of a chunk. Memory is proportional to the number of occupied voxels.
class VoxelColorAccumulator {
public:
    /// Takes time proportional to `samples.size() + size()`, so batches should have at least `size()` samples.
    void add(std::span<const VoxelSample> samples);
    std::size_t size() const { return sums_.size(); }

    /// Colors are divided by `color_divisor`; 0 omits them.
    VolumeTree compute_mean_colors(const Coord& corner, unsigned color_divisor) const;

private:
    struct ColorSum {
        std::uint32_t voxel_index = 0;  ///< Leaf index * slots per leaf + slot.
        glm::u64vec4 color_and_count{0};
    };

    std::vector<ColorSum> sums_;  ///< Sorted by `voxel_index`.
};

}  // namespace cairn
