#pragma once

#include "renderer/gl/program.h"
#include "renderer/raster/rasterizer.h"

namespace cairn {

/// A framebuffer that combines a raster target with a depth buffer.
class GlSurface {
public:
    /// Binds and clears `target`, and enables the depth test.
    void begin_pass(const GlTexture& target);

    /// Runs the current program for every pixel of the bound framebuffer.
    void draw_fullscreen() const;

    /// Like `draw_fullscreen`, but writes only the raster target's color channel and preserves its depth channel.
    void draw_fullscreen_color_only() const;

private:
    GlFramebuffer framebuffer_;
    GlTexture depth_texture_{{GL_DEPTH_COMPONENT32F, GL_DEPTH_COMPONENT, GL_FLOAT}};
    GlVertexArray empty_vertex_array_;
};

/// Makes `program` current and sets the uniforms of `rules` that it declares.
void use_program_with_rules(const GlProgram& program, const RasterRules& rules);

}  // namespace cairn
