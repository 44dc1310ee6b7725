#pragma once

#include "renderer/raster/compute/point_pool.h"
#include "renderer/raster/projection.h"

namespace cairn {

/// The consecutive points of one block that one work group processes. The layout must match batches.glsl.
struct Batch {
    std::array<glm::vec4, 3> rows{};
    glm::ivec3 offset{0};    ///< From the projection origin to the block's minimum cell.
    std::int32_t shift = 0;  ///< Right shift from 31-bit positions to cells.
    PointSizing sizing;
    std::uint32_t position_word_count = 0;  ///< Words to read per point for subpixel accuracy.
    std::uint32_t word_offset = 0;
    std::uint32_t block_point_count = 0;
    std::uint32_t first = 0;
    std::uint32_t last = 0;
    std::uint32_t first_range = 0;
    std::uint32_t last_range = 0;
    std::uint32_t draw_order = 0;  ///< Index of point `first` among all points of the frame.
    GLuint arena_buffer = 0;
    std::uint32_t shape_offset = 0;  ///< See `ShapeBuffer::upload_shapes`.
};

static_assert(sizeof(Batch) == 128);

/// Returns batches in the order of `list`. `first_range` and `last_range` index `list.all_ranges`.
std::vector<Batch> split_into_batches(const DrawList& list, const PointPool::ResidentBlocks& resident_blocks,
                                      std::span<const std::uint32_t> shape_offsets, const RasterRules& rules,
                                      const glm::ivec2& region_size);

}  // namespace cairn
