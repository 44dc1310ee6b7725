#include "app/gui/window/still_refiner.h"

#include "octree/core/stopwatch.h"

#include <algorithm>
#include <cmath>

namespace cairn {
namespace {

/// Smaller tiles would spend most of their time on overlap and on per-tile work.
constexpr double min_tile_pixel_count = 128 * 128;
constexpr double max_tile_count = 64;

/// A tile of background says little about the next tile, so the area grows gradually.
constexpr double max_tile_growth = 1.5;

}  // namespace

void StillRefiner::start_image(Frame frame) {
    const glm::dvec2 size(frame.opaque.view.size);
    min_tile_pixel_count_ = std::max(min_tile_pixel_count, size.x * size.y / max_tile_count);
    image_renderer_.emplace(std::move(frame));
}

std::optional<Image> StillRefiner::render_next_step(Renderer& renderer, double step_ms) {
    if (!image_renderer_) return std::nullopt;
    tile_pixel_count_ = std::max(tile_pixel_count_, min_tile_pixel_count_);
    const Stopwatch stopwatch;
    const int pixel_count = image_renderer_->render_next_tile(
        renderer, std::min(static_cast<int>(std::sqrt(tile_pixel_count_)), TiledImageRenderer::max_tile_dimension));
    if (pixel_count == 0) return std::nullopt;
    tile_pixel_count_ = std::min(tile_pixel_count_ * max_tile_growth,
                                 pixel_count * step_ms / std::max(stopwatch.get_elapsed_ms(), 0.1));
    if (!image_renderer_->is_done()) return std::nullopt;
    Image image = image_renderer_->take_image();
    image_renderer_.reset();
    return image;
}

}  // namespace cairn
