#pragma once

#include "renderer/gl/program.h"
#include "renderer/raster/rasterizer.h"

namespace cairn {

struct Outline {
    OrientedBox box;
    Rgb color = 0;
    glm::dmat3 rotation{1};  ///< From the coordinates of `box` to those of the view.
};

/// Draws box edges over the bound framebuffer. Edges occluded by points are drawn with low opacity.
class OutlinePass {
public:
    void draw(std::span<const Outline> outlines, const GlTexture& target, const View& view, const Region& region);

private:
    GlProgram program_{"lines.vert", "lines.frag", make_raster_defines()};
    GlVertexArray vertex_array_;
    GlBuffer positions_;
    GlBuffer colors_;
};

}  // namespace cairn
