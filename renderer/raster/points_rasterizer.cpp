#include "octree/core/frame_cache.h"
#include "renderer/raster/gl_quad_renderer.h"
#include "renderer/raster/gl_surface.h"

#include <glm/gtc/type_ptr.hpp>

#include <algorithm>

namespace cairn {
namespace {

constexpr float max_guarded_point_size = 1024;

/// The GPU copy of a block. Does not own the block.
class BlockUpload {
public:
    /// Binds the vertex array, and uploads the buffers that are out of date for `item`.
    void update_and_bind(const DrawItem& item) {
        glBindVertexArray(vertex_array_.get_name());
        if (colors_.lock() != item.colors) upload_points(item);
        if (!std::ranges::equal(ranges_, item.ranges) || shapes_ != item.shapes) upload_widths(item);
    }

    void draw() const {
        glMultiDrawArrays(GL_POINTS, first_indices_.data(), point_counts_.data(),
                          static_cast<GLsizei>(first_indices_.size()));
    }

private:
    void upload_points(const DrawItem& item) {
        std::vector<glm::ivec4> points(item.block->count);
        for (std::size_t i = 0; i < points.size(); ++i) points[i] = {item.block->get_cell(i), (*item.colors)[i]};
        glBindBuffer(GL_ARRAY_BUFFER, points_.get_name());
        glBufferData(GL_ARRAY_BUFFER, static_cast<GLsizeiptr>(std::span(points).size_bytes()), points.data(),
                     GL_STATIC_DRAW);
        glVertexAttribIPointer(0, 4, GL_INT, 0, nullptr);
        glEnableVertexAttribArray(0);
        colors_ = item.colors;
    }

    /// A width per point allows one draw call per block regardless of its range count.
    void upload_widths(const DrawItem& item) {
        ranges_.assign(item.ranges.begin(), item.ranges.end());
        first_indices_.clear();
        point_counts_.clear();
        shapes_ = item.shapes;
        std::vector<glm::uvec2> widths(item.block->count);
        for (const PointRange& range : ranges_) {
            for (std::uint32_t i = range.first; i < range.last; ++i) {
                widths[i] = {std::bit_cast<std::uint32_t>(range.width),
                             shapes_ ? shapes_->shapes[i].bits : std::uint32_t{PointShape::max_width_code}};
            }
            if (first_indices_.empty() ||
                first_indices_.back() + point_counts_.back() != static_cast<GLint>(range.first)) {
                first_indices_.push_back(static_cast<GLint>(range.first));
                point_counts_.push_back(0);
            }
            point_counts_.back() += static_cast<GLsizei>(range.last - range.first);
        }
        glBindBuffer(GL_ARRAY_BUFFER, widths_.get_name());
        glBufferData(GL_ARRAY_BUFFER, static_cast<GLsizeiptr>(std::span(widths).size_bytes()), widths.data(),
                     GL_DYNAMIC_DRAW);
        glVertexAttribIPointer(1, 2, GL_UNSIGNED_INT, 0, nullptr);
        glEnableVertexAttribArray(1);
    }

    GlVertexArray vertex_array_;
    GlBuffer points_;
    GlBuffer widths_;
    std::weak_ptr<const std::vector<Rgb>> colors_;
    std::vector<PointRange> ranges_;
    BlockShapesPtr shapes_;
    std::vector<GLint> first_indices_;
    std::vector<GLsizei> point_counts_;
};

class PointsRasterizer final : public Rasterizer {
public:
    PointsRasterizer() {
        std::array<float, 2> size_range{};
        glGetFloatv(GL_POINT_SIZE_RANGE, size_range.data());
        max_point_size_ = std::min(std::floor(size_range[1]), max_guarded_point_size);
    }

    bool draw(const DrawList& list, const Region& region, const GlTexture& target) override {
        const RasterRules rules = make_raster_rules(list, region, list.samples_per_axis, max_point_size_);
        surface_.begin_pass(target);
        draw_points(program_, list, rules, region, true);
        quads_.draw(list, rules, region);
        glDisable(GL_DEPTH_TEST);
        if (list.should_blend) blend_points(list, rules, region, target);
        uploads_.end_frame();
        if (glGetError() == GL_OUT_OF_MEMORY) throw std::bad_alloc();
        return true;
    }

private:
    struct BlendResources {
        GlProgram accumulate_program{"points.vert", "points.frag", make_raster_defines() + "#define BLEND\n"};
        GlProgram normalize_program{"screen.vert", "blend.frag", make_raster_defines()};
        GlTexture sums{{GL_RGBA32F, GL_RGBA, GL_FLOAT}};
        GlFramebuffer framebuffer;
    };

    void draw_points(const GlProgram& program, const DrawList& list, const RasterRules& rules, const Region& region,
                     bool include_voxels) {
        // GL may discard a point whose center is outside the viewport, so the viewport extends `guard_band` pixels
        // beyond the target.
        const int guard_band =
            static_cast<int>(std::max(rules.point_sizing.max_size, rules.voxel_sizing.max_size)) / 2 + 1;
        const glm::ivec2 viewport = region.size + 2 * guard_band;
        glViewport(-guard_band, -guard_band, viewport.x, viewport.y);
        const glm::vec2 scale = 2.0F / glm::vec2(viewport);
        const glm::vec2 shift = scale * static_cast<float>(guard_band) - 1.0F;
        glEnable(GL_PROGRAM_POINT_SIZE);
        use_program_with_rules(program, rules);
        glUniform4f(program.get_uniform_location("pixel_to_clip"), scale.x, scale.y, shift.x, shift.y);

        const GLint origin_location = program.get_uniform_location("origin");
        const GLint rows_location = program.get_uniform_location("rows");
        const GLint sizing_location = program.get_uniform_location("sizing");
        for (const DrawItem& item : list.items) {
            if (item.block->is_voxel_block() && !include_voxels) continue;
            BlockUpload& upload = uploads_.get_or_create(item.block);
            if (!may_cover_region(item, rules, region.size)) continue;
            upload.update_and_bind(item);
            const BlockProjection projection = project_block(item, rules.view);
            const auto sizing = std::bit_cast<std::array<float, 6>>(rules.get_sizing(item));
            glUniform3iv(origin_location, 1, glm::value_ptr(projection.origin));
            glUniform4fv(rows_location, 3, glm::value_ptr(projection.rows[0]));
            glUniform1fv(sizing_location, sizing.size(), sizing.data());
            upload.draw();
        }
    }

    void blend_points(const DrawList& list, const RasterRules& rules, const Region& region, const GlTexture& target) {
        if (!blend_resources_) blend_resources_ = std::make_unique<BlendResources>();
        blend_resources_->sums.resize(region.size);
        blend_resources_->sums.attach(blend_resources_->framebuffer, GL_COLOR_ATTACHMENT0);
        glClearBufferfv(GL_COLOR, 0, glm::value_ptr(glm::vec4(0)));
        target.bind();
        glEnable(GL_BLEND);
        glBlendFunc(GL_ONE, GL_ONE);
        draw_points(blend_resources_->accumulate_program, list, rules, region, false);
        glDisable(GL_BLEND);
        blend_resources_->normalize_program.use();
        blend_resources_->sums.bind();
        surface_.draw_fullscreen_color_only();
    }

    GlProgram program_{"points.vert", "points.frag", make_raster_defines()};
    GlSurface surface_;
    std::unique_ptr<BlendResources> blend_resources_;  ///< Created on first use.
    float max_point_size_ = 1;
    FrameCache<BlockUpload> uploads_;
    GlQuadRenderer quads_;
};

}  // namespace

std::unique_ptr<Rasterizer> make_points_rasterizer() {
    return std::make_unique<PointsRasterizer>();
}

}  // namespace cairn
