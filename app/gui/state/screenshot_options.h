#pragma once

#include "app/engine/scene/render_request.h"

#include <string>

namespace cairn {

struct ScreenshotOptions {
    int width = 0;                  ///< 0 selects the width of the view.
    std::string background{};       ///< Empty selects the background of the view.
    bool is_georeferenced = false;  ///< Writes a world file for a plan view.
    int frame_count = 120;          ///< For a turntable or fly-through sequence.

    /// Returns `live_request` scaled to `width`, with the point budget scaled by pixel count and each dimension limited
    /// to `max_image_dimension`.
    RenderRequest make_request(const RenderRequest& live_request) const;
};

}  // namespace cairn
