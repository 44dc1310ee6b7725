#include "renderer/raster/gl_surface.h"

namespace cairn {

void GlSurface::begin_pass(const GlTexture& target) {
    depth_texture_.resize(target.get_size());
    depth_texture_.attach(framebuffer_, GL_DEPTH_ATTACHMENT);
    target.attach(framebuffer_, GL_COLOR_ATTACHMENT0);
    const std::array<GLuint, 4> clear_value{0, std::bit_cast<GLuint>(empty_depth)};
    glClearBufferuiv(GL_COLOR, 0, clear_value.data());
    glClear(GL_DEPTH_BUFFER_BIT);
    glEnable(GL_DEPTH_TEST);
}

void GlSurface::draw_fullscreen() const {
    glViewport(0, 0, depth_texture_.get_size().x, depth_texture_.get_size().y);
    glBindVertexArray(empty_vertex_array_.get_name());
    glDrawArrays(GL_TRIANGLES, 0, 3);
}

void GlSurface::draw_fullscreen_color_only() const {
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer_.get_name());
    glColorMask(GL_TRUE, GL_FALSE, GL_FALSE, GL_FALSE);
    draw_fullscreen();
    glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
}

void use_program_with_rules(const GlProgram& program, const RasterRules& rules) {
    program.use();
    glUniform1i(program.get_uniform_location("orthographic"), rules.is_orthographic ? 1 : 0);
    glUniform2f(program.get_uniform_location("center"), rules.center.x, rules.center.y);
    glUniform1f(program.get_uniform_location("inverse_focal_pixels"), rules.inverse_focal_pixels);
    glUniform1f(program.get_uniform_location("depth_unit"), rules.depth_unit);
}

}  // namespace cairn
