#pragma once

#include "app/engine/overlay/overlays.h"
#include "renderer/tiled_image_renderer.h"

namespace cairn {

/// Requires a `QGuiApplication`, for fonts.
void draw_overlays(const Overlays& overlays, Image& image);

}  // namespace cairn
