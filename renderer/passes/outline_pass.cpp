#include "renderer/passes/outline_pass.h"

#include <glm/packing.hpp>

namespace cairn {
namespace {

void upload_attribute(GLuint attribute, const GlBuffer& buffer, std::span<const glm::vec4> values) {
    glBindBuffer(GL_ARRAY_BUFFER, buffer.get_name());
    glBufferData(GL_ARRAY_BUFFER, static_cast<GLsizeiptr>(values.size_bytes()), values.data(), GL_STREAM_DRAW);
    glVertexAttribPointer(attribute, 4, GL_FLOAT, GL_FALSE, 0, nullptr);
    glEnableVertexAttribArray(attribute);
}

}  // namespace

void OutlinePass::draw(std::span<const Outline> outlines, const GlTexture& target, const View& view,
                       const Region& region) {
    const glm::dvec2 half_region_size = glm::dvec2(region.size) * 0.5;
    const glm::dvec2 shift = glm::dvec2(view.size) * 0.5 - glm::dvec2(region.origin) - half_region_size;
    std::vector<glm::vec4> positions;
    std::vector<glm::vec4> colors;
    const auto add_vertex = [&](const Outline& outline, unsigned corner) {
        const glm::dvec3 view_position = view.to_view_space(outline.rotation * outline.box.get_corner(corner));
        const double w = view.is_orthographic ? 1 : view_position.z;
        positions.emplace_back((glm::dvec2(view_position) * view.focal_pixels + shift * w) / half_region_size, 0, w);
        colors.emplace_back(glm::vec3(glm::unpackUnorm4x8(outline.color)), view_position.z);
    };
    for (const Outline& outline : outlines) {
        for (unsigned corner = 0; corner < 8; ++corner) {
            for (const unsigned axis_bit : {1U, 2U, 4U}) {
                if ((corner & axis_bit) != 0) continue;
                add_vertex(outline, corner);
                add_vertex(outline, corner | axis_bit);
            }
        }
    }

    glBindVertexArray(vertex_array_.get_name());
    upload_attribute(0, positions_, positions);
    upload_attribute(1, colors_, colors);
    program_.use();
    glUniform1i(program_.get_uniform_location("samples_per_axis"), target.get_size().x / region.size.x);
    target.bind();
    glEnable(GL_BLEND);
    glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    glDrawArrays(GL_LINES, 0, static_cast<GLsizei>(positions.size()));
    glDisable(GL_BLEND);
}

}  // namespace cairn
