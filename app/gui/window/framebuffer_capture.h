#pragma once

#include "renderer/tiled_image_renderer.h"

#include <filesystem>

namespace cairn {

/// Writes `region` of the bound framebuffer to `output_path` as PNG. The origin of `region` is the top left corner.
void save_framebuffer_region(const Region& region, int framebuffer_height, const std::filesystem::path& output_path);

}  // namespace cairn
