#pragma once

#include "renderer/tiled_image_renderer.h"

namespace cairn {

class StagedOutput;

/// Writes the image as RGBA and commits the output.
void write_png(const Image& image, StagedOutput& output);

}  // namespace cairn
