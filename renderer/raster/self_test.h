#pragma once

#include "octree/core/diagnostic.h"
#include "renderer/raster/rasterizer.h"

#include <optional>

namespace cairn {

/// Draws a small scene of small, large, occluded and coincident points. Returns a warning that describes the first
/// pixel that differs from its expected value, or nullopt if all pixels match.
std::optional<Diagnostic> run_self_test(Rasterizer& rasterizer);

}  // namespace cairn
