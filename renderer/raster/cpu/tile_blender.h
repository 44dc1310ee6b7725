#pragma once

#include "renderer/raster/cpu/chunk.h"

namespace cairn {

/// Blends the points of one screen tile on the CPU. Not thread-safe: use one instance per thread.
class TileBlender {
public:
    /// `pixels` points to the first pixel of `tile`, and must already hold the nearest color and depth.
    void blend(std::span<const Chunk* const> chunks, const RasterRules& rules, const Region& tile, RasterPixel* pixels,
               std::size_t stride);

private:
    void accumulate_splat(const Splat& splat, Rgb color, const Region& tile);

    /// The depth of the nearest point per pixel, or `-empty_depth` if the pixel displays no point.
    std::vector<float> front_depths_;
    std::vector<glm::vec4> sums_;
};

}  // namespace cairn
