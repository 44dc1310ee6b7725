#pragma once

#include "renderer/raster/rasterizer.h"

namespace cairn {

/// The CPU rasterizer draws in tiles of this size, whose buffers fit in one core's cache.
inline constexpr glm::ivec2 tile_size{256, 80};

/// Up to `points_per_chunk` consecutive points or quads of a block.
struct Chunk {
    const DrawItem* item = nullptr;
    const BlockProjection* projection = nullptr;
    std::span<const PointRange> ranges;  ///< The ranges that overlap this chunk.
    std::uint32_t first = 0;
    std::uint32_t count = 0;
};

}  // namespace cairn
