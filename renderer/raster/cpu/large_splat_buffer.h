#pragma once

#include "renderer/raster/cpu/chunk.h"

#include <memory>

namespace cairn {

/// The depth buffer of one tile for disks and large squares, which are filled pixel by pixel.
class LargeSplatBuffer {
public:
    /// A vector that starts at the last pixel of a row fits in it.
    static constexpr std::size_t stride = tile_size.x + 8;
    static constexpr std::size_t pixel_count = stride * tile_size.y;

    static constexpr int block_size = 8;
    static constexpr std::size_t block_columns = tile_size.x / block_size;

    struct Planes {
        /// For each square of `block_size` pixels, at least its largest tested depth.
        std::array<float, block_columns*(tile_size.y / block_size)> max_block_depths;
        alignas(64) std::array<float, pixel_count> tested_depths;
        alignas(64) std::array<float, pixel_count> written_depths;
        alignas(64) std::array<std::int32_t, pixel_count> payloads;
    };

    LargeSplatBuffer() {
        planes_->tested_depths.fill(empty_depth);
        planes_->max_block_depths.fill(empty_depth);
    }

    /// Points must be drawn in draw order. `payload` is stored for the pixels where `splat` is nearest.
    void draw(const Splat& splat, std::int32_t payload, const Region& tile);

    /// Where a point is nearer than the `RasterPixel` in `keys`, replaces that with its payload and written depth.
    /// Clears this buffer. `key_stride` is the row length of `keys`, which must allow access to whole vectors.
    void merge_into(double* keys, std::size_t key_stride, const glm::ivec2& size);

    /// Returns a depth behind which the points drawn so far hide everything in the tile.
    float get_max_depth() const { return max_depth_; }

private:
    bool is_occluded(const Splat& splat, const Region& tile) const;

    std::unique_ptr<Planes> planes_ = std::make_unique<Planes>();
    bool is_empty_ = true;
    float max_depth_ = empty_depth;
    float filled_area_ = 0;  ///< In pixels, since `max_block_depths` was updated.
};

}  // namespace cairn
