#include "renderer/passes/shading_pass.h"

#include <glm/gtc/type_ptr.hpp>
#include <glm/packing.hpp>

#include <algorithm>

namespace cairn {
namespace {

void set_vector_uniform(const GlProgram& program, const char* name, const glm::vec3& value) {
    glUniform3fv(program.get_uniform_location(name), 1, glm::value_ptr(value));
}

void set_vector_uniform(const GlProgram& program, const char* name, const glm::vec4& value) {
    glUniform4fv(program.get_uniform_location(name), 1, glm::value_ptr(value));
}

}  // namespace

int Lighting::get_max_radius(const View& view) const {
    constexpr int image_heights_per_radius = 36;
    constexpr int min_radius = 12;
    constexpr int max_radius = 96;
    return std::max(std::clamp(view.size.y / image_heights_per_radius, min_radius, max_radius), 3 * eye_dome_radius);
}

const GlProgram& ShadingPass::use_program(const char* fragment_file, std::string defines, const ShadingInputs& inputs,
                                          const DrawList& list) {
    defines += fmt::format("#define SAMPLES_PER_AXIS {}\n{}", list.samples_per_axis, make_raster_defines());
    const GlProgram& program =
        programs_.try_emplace(fragment_file + defines, "screen.vert", fragment_file, defines).first->second;
    const auto sample_length = static_cast<float>(1 / (list.view.focal_pixels * list.samples_per_axis));
    program.use();
    glUniform2iv(program.get_uniform_location("max_sample"), 1, glm::value_ptr(inputs.opaque.get_size() - 1));
    glUniform2f(program.get_uniform_location("sample_length"), list.view.is_orthographic ? 0 : sample_length,
                list.view.is_orthographic ? sample_length : 0);
    inputs.opaque.bind();
    glBindVertexArray(empty_vertex_array_.get_name());
    return program;
}

void ShadingPass::draw_occlusion(const ShadingInputs& inputs, const DrawList& list, const Lighting& lighting) {
    occlusion_.resize((inputs.region.size + 1) / 2);
    occlusion_.attach(occlusion_framebuffer_, GL_COLOR_ATTACHMENT0);
    glClearBufferfv(GL_COLOR, 0, glm::value_ptr(glm::vec4(0, empty_depth, 0, 0)));
    glViewport(0, 0, occlusion_.get_size().x, occlusion_.get_size().y);
    const GlProgram& program = use_program("occlusion.frag", "", inputs, list);
    // The shading pass reads texels up to 3 pixels away.
    glUniform1f(program.get_uniform_location("radius"),
                static_cast<float>((lighting.get_max_radius(list.view) - 3) * list.samples_per_axis));
    glDrawArrays(GL_TRIANGLES, 0, 3);
}

void ShadingPass::draw(const ShadingInputs& inputs, const DrawList& list, const Lighting& lighting,
                       GLuint framebuffer) {
    const bool has_occlusion = lighting.occlusion_strength > 0 && !list.is_draft;
    if (has_occlusion) draw_occlusion(inputs, list, lighting);

    std::string defines;
    if (lighting.is_enabled()) defines += "#define LIGHTING\n";
    if (lighting.is_enabled() && list.is_draft) defines += "#define DRAFT\n";
    if (has_occlusion) defines += "#define OCCLUSION\n";
    if (lighting.tone != ToneAdjustment{}) defines += "#define TONE\n";
    if (inputs.translucent != nullptr) defines += "#define TRANSLUCENT_LAYER\n";
    if (inputs.fog != nullptr) defines += "#define FOG\n";
    const GlProgram& program = use_program("shade.frag", std::move(defines), inputs, list);

    const View& view = list.view;
    const glm::dvec2 region_offset = glm::dvec2(inputs.region.origin) - glm::dvec2(view.size) * 0.5;
    set_vector_uniform(program, "pixel_to_ray",
                       glm::vec3(glm::dvec3(region_offset, 1) * (view.is_orthographic ? 0 : 1 / view.focal_pixels)));
    const glm::vec4 background = glm::unpackUnorm4x8(lighting.background ? *lighting.background | 0xff000000U : 0);
    set_vector_uniform(program, "background", background);
    set_vector_uniform(program, "strengths",
                       glm::vec3(lighting.eye_dome_strength, lighting.relief_strength, lighting.occlusion_strength));
    set_vector_uniform(program, "sun", glm::vec4(lighting.sun_direction, lighting.neutral_light));
    glUniform2f(program.get_uniform_location("tone"), static_cast<float>(1 / lighting.tone.gamma),
                static_cast<float>(lighting.tone.brightness));
    glUniform1i(program.get_uniform_location("outline_radius"), lighting.eye_dome_radius * list.samples_per_axis);
    glUniform1f(program.get_uniform_location("max_radius"),
                static_cast<float>(lighting.get_max_radius(view) * list.samples_per_axis));
    if (inputs.translucent != nullptr) program.bind_texture("translucent_target", 1, *inputs.translucent);
    if (inputs.fog != nullptr) {
        program.bind_texture("fog", 2, inputs.fog->texture);
        const glm::vec2 covered_size(inputs.fog->texture.get_size() * inputs.fog->pixel_size);
        glUniform2f(program.get_uniform_location("pixel_to_fog_texcoord"), 1 / covered_size.x, 1 / covered_size.y);
    }
    if (has_occlusion) program.bind_texture("occlusion", 3, occlusion_);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    if (list.samples_per_axis > 1) glClearBufferfv(GL_COLOR, 0, glm::value_ptr(background));
    glViewport(0, 0, inputs.region.size.x, inputs.region.size.y);
    glDrawArrays(GL_TRIANGLES, 0, 3);
}

}  // namespace cairn
