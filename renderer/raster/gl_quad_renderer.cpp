#include "renderer/raster/gl_quad_renderer.h"

#include "renderer/raster/gl_surface.h"

#include <glm/gtc/type_ptr.hpp>

namespace cairn {
namespace {

struct QuadInstance {
    glm::uvec4 corners;
    glm::uvec2 color_and_shades;
};

void upload_instances(const DrawItem& item) {
    const auto& [corners_0, corners_1, corners_2, corners_3] = item.faces->corners;
    std::vector<QuadInstance> instances(item.block->count);
    for (std::size_t i = 0; i < instances.size(); ++i) {
        instances[i] = {{corners_0[i], corners_1[i], corners_2[i], corners_3[i]},
                        {(*item.colors)[i], item.faces->shades[i]}};
    }
    glBufferData(GL_ARRAY_BUFFER, static_cast<GLsizeiptr>(std::span(instances).size_bytes()), instances.data(),
                 GL_STATIC_DRAW);
}

/// OpenGL 3.3 has no base instance parameter, so the attribute pointers are offset instead.
void draw_range(const PointRange& range) {
    const auto set_attribute_pointer = [&](GLuint attribute, GLint component_count, std::size_t offset) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr): GL takes an offset as a pointer.
        const auto* pointer = reinterpret_cast<const void*>(range.first * sizeof(QuadInstance) + offset);
        glVertexAttribIPointer(attribute, component_count, GL_UNSIGNED_INT, sizeof(QuadInstance), pointer);
    };
    set_attribute_pointer(0, 4, offsetof(QuadInstance, corners));
    set_attribute_pointer(1, 2, offsetof(QuadInstance, color_and_shades));
    glDrawArraysInstanced(GL_TRIANGLE_FAN, 0, 4, static_cast<GLsizei>(range.last - range.first));
}

}  // namespace

void GlQuadRenderer::draw(const DrawList& list, const RasterRules& rules, const Region& region) {
    uploads_.end_frame();
    if (list.quads.empty()) return;
    if (!program_) program_.emplace("quads.vert", "quads.frag", make_raster_defines());
    const glm::vec2 scale = 2.0F / glm::vec2(region.size);
    const glm::vec2 shift = (rules.center - 0.5F) * scale - 1.0F;
    glViewport(0, 0, region.size.x, region.size.y);
    use_program_with_rules(*program_, rules);
    glUniform4f(program_->get_uniform_location("pixel_to_clip"), scale.x, scale.y, shift.x, shift.y);
    glBindVertexArray(vertex_array_.get_name());
    for (const GLuint attribute : {0U, 1U}) {
        glEnableVertexAttribArray(attribute);
        glVertexAttribDivisor(attribute, 1);
    }
    glEnable(GL_CULL_FACE);
    for (const DrawItem& item : list.quads) {
        Upload& upload = uploads_.get_or_create(item.block);
        glBindBuffer(GL_ARRAY_BUFFER, upload.buffer.get_name());
        if (upload.colors.lock() != item.colors) upload_instances(item);
        upload.colors = item.colors;
        const BlockProjection projection = project_corners(item, rules.view);
        glUniform3iv(program_->get_uniform_location("origin"), 1, glm::value_ptr(projection.origin));
        glUniform4fv(program_->get_uniform_location("rows"), 3, glm::value_ptr(projection.rows[0]));
        std::ranges::for_each(item.ranges, draw_range);
    }
    glDisable(GL_CULL_FACE);
}

}  // namespace cairn
