#pragma once

#include "renderer/passes/fog_pass.h"
#include "renderer/passes/outline_pass.h"
#include "renderer/passes/shading_pass.h"
#include "renderer/raster/draw_list.h"

namespace cairn {

/// All inputs for rendering one image.
struct Frame {
    DrawList opaque;
    DrawList translucent;  ///< Water and glass. Only the nearest translucent layer is drawn.
    FogList fog;
    Lighting lighting;
    std::vector<Outline> outlines;
    std::size_t node_count = 0;
    bool is_complete = true;  ///< See `SizedPoints::is_complete`.

    /// Voxel faces count as points.
    std::uint64_t get_point_count() const { return opaque.point_count + translucent.point_count; }
};

}  // namespace cairn
