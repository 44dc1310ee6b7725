#pragma once

#include "renderer/raster/cpu/large_splat_buffer.h"

#include <hwy/aligned_allocator.h>

namespace cairn {

/// Rasterizes the points of one tile at a time.
///
/// A small point is written as a single pixel into the plane for its size. The planes are then merged from the largest
/// size down, each step dilating every pixel to a square or a cross. A point thus costs one min operation regardless of
/// its size.
class TileSplatter {
public:
    static constexpr int plane_count = max_octagon_size;

    TileSplatter();

    /// `chunks` are in draw order. `output` points to the first pixel of `tile`, and `output_stride` is the row length
    /// in pixels.
    void draw(std::span<const Chunk* const> chunks, const RasterRules& rules, const Region& tile, RasterPixel* output,
              std::size_t output_stride);

private:
    hwy::AlignedFreeUniquePtr<double[]> planes_;  // NOLINT(*-avoid-c-arrays): Highway's own type.
    LargeSplatBuffer large_splats_;
    std::vector<const Rgb*> chunk_colors_;
};

}  // namespace cairn
