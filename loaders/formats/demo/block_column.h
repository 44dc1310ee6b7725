#pragma once

#include "octree/volume/voxel.h"

#include <glm/vec2.hpp>

#include <algorithm>

namespace cairn {

inline constexpr int world_size = 16384;
inline constexpr int world_height = 256;

/// One column of the demo world at one level of detail. Heights are in blocks of that level.
struct BlockColumn {
    static constexpr int soil_depth = 3;
    static constexpr Voxel rock_block = make_block(0x7f7d7c);

    int ground_height = 0;  ///< All heights are exclusive upper bounds.
    int water_height = 0;
    int crown_bottom = 0;
    int crown_top = 0;
    Voxel surface_block = 0;
    Voxel soil_block = 0;
    Voxel trunk_block = 0;
    Voxel crown_block = 0;

    /// Returns an empty column if `position` is outside the world.
    static BlockColumn generate(const glm::ivec2& position, int level);

    int get_height() const { return std::max({ground_height, water_height, crown_top}); }

    /// Returns 0 for air. Levels are sampled rather than merged, so the upper ground blocks do not have `full_bit` set.
    Voxel get_block(int z) const;
};

}  // namespace cairn
