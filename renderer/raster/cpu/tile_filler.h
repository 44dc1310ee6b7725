#pragma once

#include "renderer/raster/cpu/chunk.h"

namespace cairn {

/// Rasterizes the quads of one tile at a time.
///
/// Edges are tested in homogeneous coordinates (Olano and Greer 1997), so no clipping is needed. The buffers store
/// strips of `strip_width` columns, so one SIMD vector is a small pixel block, about the shape of a distant face.
/// Blocks are listed first and filled afterwards, because loops of two or three iterations cause branch mispredictions.
class TileFiller {
public:
    static constexpr int strip_width = 4;
    static constexpr std::size_t strip_pixel_count = std::size_t{strip_width} * tile_size.y;
    static constexpr std::size_t tile_pixel_count = std::size_t{tile_size.x} * tile_size.y;

    struct Buffers {
        alignas(64) std::array<float, tile_pixel_count> depths;
        alignas(64) std::array<float, tile_pixel_count> shades;
        alignas(64) std::array<std::int32_t, tile_pixel_count> colors;
    };

    TileFiller();

    /// Overwrites the pixels of `output` where the quads are nearer. `output` points to the first pixel of `tile`, and
    /// `output_stride` is the row length in pixels.
    void draw(std::span<const Chunk* const> chunks, const RasterRules& rules, const Region& tile, RasterPixel* output,
              std::size_t output_stride);

private:
    std::unique_ptr<Buffers> buffers_ = std::make_unique<Buffers>();
};

}  // namespace cairn
