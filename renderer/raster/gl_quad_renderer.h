#pragma once

#include "octree/core/frame_cache.h"
#include "renderer/gl/program.h"
#include "renderer/raster/rasterizer.h"

namespace cairn {

/// Draws the quads of a draw list with GL into the bound raster target and its depth buffer.
class GlQuadRenderer {
public:
    void draw(const DrawList& list, const RasterRules& rules, const Region& region);

private:
    struct Upload {
        GlBuffer buffer;
        std::weak_ptr<const std::vector<Rgb>> colors;
    };

    std::optional<GlProgram> program_;  ///< Compiled on first use.
    GlVertexArray vertex_array_;
    FrameCache<Upload> uploads_;
};

}  // namespace cairn
