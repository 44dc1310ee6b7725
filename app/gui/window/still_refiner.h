#pragma once

#include "renderer/tiled_image_renderer.h"

#include <optional>

namespace cairn {

/// Renders the full-quality image of a stationary view, in steps that are short enough not to delay input.
class StillRefiner {
public:
    void start_image(Frame frame);
    void cancel() { image_renderer_.reset(); }
    bool is_running() const { return image_renderer_.has_value(); }

    /// Renders for about `step_ms`. Returns the image when it is complete.
    std::optional<Image> render_next_step(Renderer& renderer, double step_ms);

private:
    std::optional<TiledImageRenderer> image_renderer_;
    /// The tile area that the last tile's speed allows in one step. It is kept between images.
    double tile_pixel_count_ = 0;
    double min_tile_pixel_count_ = 0;
};

}  // namespace cairn
