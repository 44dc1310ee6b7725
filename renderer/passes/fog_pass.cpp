#include "renderer/passes/fog_pass.h"

#include "octree/core/stopwatch.h"

#include <glm/gtc/type_ptr.hpp>
#include <glm/packing.hpp>

namespace cairn {
namespace {

constexpr double frame_budget_ms = 16;
constexpr int max_draft_pixel_size = 12;
constexpr std::size_t color_stop_count = 5;

/// The ray step is about `step_pixels` on screen, clamped to [`min_step_voxels`, 1] voxels.
constexpr double step_pixels = 8;
constexpr double min_step_voxels = 0.25;
constexpr double draft_step_factor = 2;

/// Returns the approximate factor by which the render time grows if `pixel_size` is reduced by 1.
double estimate_refinement_cost(int pixel_size) {
    constexpr double full_to_draft_cost_ratio = 6;
    return pixel_size == 1 ? full_to_draft_cost_ratio : std::pow(pixel_size / (pixel_size - 1.0), 2);
}

/// Returns bounds in view pixels, or the entire view if `box` extends behind the eye.
Box compute_screen_bounds(const OrientedBox& box, const View& view) {
    Box bounds;
    for (const glm::dvec3& corner : box.get_corners()) {
        const glm::dvec3 view_position = view.to_view_space(corner);
        if (!view.is_orthographic && view_position.z <= 0) return {glm::dvec3(0), {view.size, 0}};
        bounds.expand(
            {glm::dvec2(view.size) * 0.5 + glm::dvec2(view_position) * view.get_pixels_per_unit(view_position.z), 0});
    }
    return bounds;
}

}  // namespace

void FogPass::draw(const Scene& scene, FogQuality quality) {
    uploads_.end_frame();
    is_draft_ = quality == FogQuality::draft && next_draft_pixel_size_ > 0;
    draft_image_.pixel_size = std::max(next_draft_pixel_size_, 1);
    const double elapsed_ms = march_octants(scene);
    if (quality == FogQuality::full) return;
    if (elapsed_ms > 1.25 * frame_budget_ms)
        next_draft_pixel_size_ = std::min(next_draft_pixel_size_ + 1, max_draft_pixel_size);
    if (next_draft_pixel_size_ > 0 && elapsed_ms * estimate_refinement_cost(next_draft_pixel_size_) < frame_budget_ms)
        --next_draft_pixel_size_;
}

double FogPass::march_octants(const Scene& scene) {
    glFinish();
    const Stopwatch stopwatch;
    FogImage& image = is_draft_ ? draft_image_ : full_image_;
    const glm::ivec2 size = (scene.region.size + image.pixel_size - 1) / image.pixel_size;
    image.texture.resize(size);
    image.texture.attach(framebuffer_, GL_COLOR_ATTACHMENT0);
    glViewport(0, 0, size.x, size.y);
    glClearBufferfv(GL_COLOR, 0, glm::value_ptr(glm::vec4(0)));

    std::array<glm::vec3, color_stop_count> stops{};
    for (std::size_t i = 0; i < color_stop_count; ++i) {
        stops[i] = glm::unpackUnorm4x8((*scene.fog.palette)[i * 255 / (color_stop_count - 1)]);
    }
    program_.use();
    program_.bind_texture("target", 1, scene.opaque_target);
    glUniform3fv(program_.get_uniform_location("stops"), color_stop_count, glm::value_ptr(stops[0]));
    glUniform1i(program_.get_uniform_location("pixel_size"), image.pixel_size);
    glUniform1i(program_.get_uniform_location("samples_per_axis"),
                scene.opaque_target.get_size().x / scene.region.size.x);
    glUniform1f(program_.get_uniform_location("min_depth"), scene.view.is_orthographic ? -empty_depth : 0);
    glBindVertexArray(empty_vertex_array_.get_name());
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    for (const CutNode& cut_node : is_draft_ ? scene.fog.draft_octants : scene.fog.octants)
        march_octant(scene, cut_node, image);
    glDisable(GL_BLEND);
    glFinish();
    return stopwatch.get_elapsed_ms();
}

void FogPass::march_octant(const Scene& scene, const CutNode& cut_node, const FogImage& image) {
    const View view = scene.view.to_local(cut_node.rotation);
    const Fog& fog = cut_node.block->fog;
    const Box box = to_continuous_box(fog.octant_bounds[cut_node.octant]);
    const Box screen_bounds = compute_screen_bounds(OrientedBox::from_box(box, cut_node.block->local_to_world), view);
    const auto to_clip = [&](const glm::dvec2& pixel) {
        const glm::dvec2 covered_size(image.texture.get_size() * image.pixel_size);
        return 2.0 * glm::clamp(pixel - glm::dvec2(scene.region.origin), glm::dvec2(0), covered_size) / covered_size -
               1.0;
    };
    const glm::vec4 clip_rectangle(to_clip(screen_bounds.min - 1.0), to_clip(screen_bounds.max + 1.0));
    if (clip_rectangle.x == clip_rectangle.z || clip_rectangle.y == clip_rectangle.w) return;

    // Build the matrices that map region pixels to ray origins and directions, in voxels of the density texture.
    const glm::dmat3 world_to_voxel = glm::inverse(glm::dmat3(cut_node.block->local_to_world));
    const glm::dvec3 eye =
        world_to_voxel * (view.eye - glm::dvec3(cut_node.block->local_to_world[3])) - glm::dvec3(fog.box.min);
    const glm::dvec2 corner = glm::dvec2(scene.region.origin) - glm::dvec2(view.size) * 0.5;
    const glm::dmat3 pixel_to_offset = world_to_voxel *
                                       glm::dmat3(view.right, view.up, view.right * corner.x + view.up * corner.y) /
                                       view.focal_pixels;
    const glm::mat3 start(glm::dmat3({}, {}, eye) + pixel_to_offset * (view.is_orthographic ? 1.0 : 0.0));
    const glm::mat3 direction(glm::dmat3({}, {}, world_to_voxel * view.forward) +
                              pixel_to_offset * (view.is_orthographic ? 0.0 : 1.0));

    const auto set_vec3 = [&](const char* name, const glm::vec3& value) {
        glUniform3fv(program_.get_uniform_location(name), 1, &value.x);
    };
    const auto set_float = [&](const char* name, double value) {
        glUniform1f(program_.get_uniform_location(name), static_cast<float>(value));
    };
    const double step = std::clamp(step_pixels / cut_node.voxel_pixels, min_step_voxels, 1.0);
    glUniform4fv(program_.get_uniform_location("clip_rectangle"), 1, glm::value_ptr(clip_rectangle));
    glUniformMatrix3fv(program_.get_uniform_location("ray_start"), 1, GL_FALSE, glm::value_ptr(start));
    glUniformMatrix3fv(program_.get_uniform_location("ray_direction"), 1, GL_FALSE, glm::value_ptr(direction));
    set_vec3("box_min", box.min - glm::dvec3(fog.box.min));
    set_vec3("box_max", box.max - glm::dvec3(fog.box.min));
    set_vec3("voxel_to_texcoord", 1.0 / glm::dvec3(fog.box.size()));
    set_vec3("sun_offset",
             glm::normalize(world_to_voxel * glm::dvec3(sun_direction)) * 0.5 / glm::dvec3(fog.box.size()));
    set_float("relief_strength", std::clamp(1 / fog.extinction, 2.0F, 12.0F));
    set_float("step_voxels", image.pixel_size == 1 ? step : step * draft_step_factor);
    set_float("extinction", scene.fog.density * fog.extinction * fog.relative_peak_density);
    set_float("color_map_scale", std::sqrt(fog.relative_peak_density) * (color_stop_count - 1));
    bind_densities(cut_node.block);
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
}

void FogPass::bind_densities(const VoxelBlockPtr& block) {
    Upload& upload = uploads_.get_or_create(block);
    glBindTexture(GL_TEXTURE_3D, upload.texture.get_name());
    if (std::exchange(upload.is_uploaded, true)) return;
    for (const GLenum filter : std::array<GLenum, 2>{GL_TEXTURE_MIN_FILTER, GL_TEXTURE_MAG_FILTER}) {
        glTexParameteri(GL_TEXTURE_3D, filter, GL_LINEAR);
    }
    for (const GLenum axis : std::array<GLenum, 3>{GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T, GL_TEXTURE_WRAP_R}) {
        glTexParameteri(GL_TEXTURE_3D, axis, GL_CLAMP_TO_EDGE);
    }
    const glm::ivec3 size(block->fog.box.size());
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    glTexImage3D(GL_TEXTURE_3D, 0, GL_R8, size.x, size.y, size.z, 0, GL_RED, GL_UNSIGNED_BYTE,
                 block->fog.texels.data());
}

}  // namespace cairn
