#include "renderer/raster/compute/batches.h"
#include "renderer/raster/compute/shape_buffer.h"
#include "renderer/raster/gl_quad_renderer.h"
#include "renderer/raster/gl_surface.h"

namespace cairn {
namespace {

enum Binding : std::uint8_t {
    batches_binding,
    points_binding,
    ranges_binding,
    schedule_binding,
    queue_binding,
    pixels_binding,
    sums_binding,
    shapes_binding
};

/// OpenGL guarantees eight bindings, and no shader uses both of these.
constexpr Binding pixel_batches_binding = sums_binding;

constexpr std::uint32_t group_size = 256;
constexpr std::uint32_t max_work_groups = 65'535;

/// Maximum width in pixels of a point drawn by a single thread.
constexpr int max_single_thread_size = 12;
constexpr std::uint32_t queue_capacity = 1 << 18;
constexpr std::size_t queue_entry_bytes = 56;

std::string make_defines(std::string_view extra_defines) {
    return fmt::format(
        "{}\n{}#define BATCHES {}\n#define POINTS {}\n#define RANGES {}\n#define SCHEDULE {}\n#define QUEUE {}\n"
        "#define PIXELS {}\n#define SUMS {}\n#define PIXEL_BATCHES {}\n#define SHAPES {}\n#define GROUP_SIZE "
        "{}\n#define MAX_WORK_GROUPS "
        "{}u\n#define MAX_SINGLE_THREAD_SIZE "
        "{}.0\n#define QUEUE_CAPACITY {}u\n",
        extra_defines, make_raster_defines(), +batches_binding, +points_binding, +ranges_binding, +schedule_binding,
        +queue_binding, +pixels_binding, +sums_binding, +pixel_batches_binding, +shapes_binding, group_size,
        max_work_groups, max_single_thread_size, queue_capacity);
}

/// A shader storage buffer for one binding point. Every call rebinds it, because another rasterizer may share the
/// context.
class ShaderBuffer {
public:
    explicit ShaderBuffer(Binding binding) : binding_(binding) {}

    template <typename T>
    void assign(const std::vector<T>& values) const {
        glBindBufferBase(GL_SHADER_STORAGE_BUFFER, binding_, buffer_.get_name());
        glBufferData(GL_SHADER_STORAGE_BUFFER, static_cast<GLsizeiptr>(std::span(values).size_bytes()), values.data(),
                     GL_DYNAMIC_DRAW);
    }

    void resize(std::size_t size_bytes) {
        glBindBufferBase(GL_SHADER_STORAGE_BUFFER, binding_, buffer_.get_name());
        if (std::exchange(size_bytes_, size_bytes) != size_bytes)
            glBufferData(GL_SHADER_STORAGE_BUFFER, static_cast<GLsizeiptr>(size_bytes), nullptr, GL_DYNAMIC_COPY);
    }

    void fill(std::size_t size_bytes, std::uint32_t word) {
        resize(size_bytes);
        glClearBufferData(GL_SHADER_STORAGE_BUFFER, GL_R32UI, GL_RED_INTEGER, GL_UNSIGNED_INT, &word);
    }

    GLuint get_name() const { return buffer_.get_name(); }

private:
    GlBuffer buffer_;
    Binding binding_;
    std::size_t size_bytes_ = 0;
};

/// The range of `schedule_` that holds the batches of one arena.
struct DispatchRange {
    GLuint arena_buffer;
    std::uint32_t first;
    std::uint32_t last;
};

class ComputeRasterizer final : public Rasterizer {
public:
    ComputeRasterizer(std::string_view defines, int pass_count)
        : splat_program_("raster.comp", make_defines(defines)), pass_count_(pass_count) {}

    bool draw(const DrawList& list, const Region& region, const GlTexture& target) override {
        const RasterRules rules = make_raster_rules(list, region, list.samples_per_axis);
        const PointPool::ResidentBlocks resident_blocks = pool_.upload_blocks(list);
        const std::vector<Batch> batches = split_into_batches(
            list, resident_blocks, shapes_.upload_shapes(list.items, shapes_binding), rules, region.size);
        size_ = region.size;
        surface_.begin_pass(target);
        if (!batches.empty()) {
            schedule_batches(batches);
            ranges_.assign(*list.all_ranges);
            pixels_.fill(8 * get_pixel_count(), ~0U);
            for (int pass = 0; pass < pass_count_; ++pass) dispatch_pass(splat_program_, rules, pass);
            resolve_colors(rules, batches.size());
        }
        quads_.draw(list, rules, region);
        glDisable(GL_DEPTH_TEST);
        if (list.should_blend && !batches.empty()) blend_points(rules, target);
        if (glGetError() == GL_OUT_OF_MEMORY) throw std::bad_alloc();
        return resident_blocks.is_up_to_date;
    }

    double get_max_point_budget() const override {
        return pool_.get_point_capacity() > 0 ? std::min(static_cast<double>(pool_.get_point_capacity()), 4e9)
                                              : Rasterizer::get_max_point_budget();
    }

private:
    struct BlendResources {
        GlProgram accumulate_program{"raster.comp", make_defines("#define BLEND")};
        GlProgram normalize_program{"screen.vert", "blend.frag", make_defines("#define SUMS_IN_BUFFER"), 430};
        ShaderBuffer sums{sums_binding};
    };

    std::size_t get_pixel_count() const {
        return static_cast<std::size_t>(size_.x) * static_cast<std::size_t>(size_.y);
    }

    void schedule_batches(const std::vector<Batch>& batches) {
        std::map<GLuint, std::vector<std::uint32_t>> batches_by_arena;
        for (std::uint32_t i = 0; i < batches.size(); ++i) batches_by_arena[batches[i].arena_buffer].push_back(i);
        std::vector<std::uint32_t> sorted_indices;
        dispatch_ranges_.clear();
        for (const auto& [arena_buffer, batch_indices] : batches_by_arena) {
            const auto first = static_cast<std::uint32_t>(sorted_indices.size());
            sorted_indices.insert(sorted_indices.end(), batch_indices.begin(), batch_indices.end());
            dispatch_ranges_.push_back({arena_buffer, first, static_cast<std::uint32_t>(sorted_indices.size())});
        }
        batches_.assign(batches);
        schedule_.assign(sorted_indices);
    }

    void use_program(const GlProgram& program, const RasterRules& rules) const {
        use_program_with_rules(program, rules);
        glUniform2i(program.get_uniform_location("size"), size_.x, size_.y);
    }

    void dispatch_pass(const GlProgram& program, const RasterRules& rules, int pass) {
        // The header holds the indirect dispatch group counts and the queue length.
        constexpr std::array<std::uint32_t, 4> empty_queue_header{0, 1, 1, 0};
        queue_.resize(sizeof empty_queue_header + queue_capacity * queue_entry_bytes);
        glBufferSubData(GL_SHADER_STORAGE_BUFFER, 0, sizeof empty_queue_header, empty_queue_header.data());
        use_program(program, rules);
        glUniform1i(program.get_uniform_location("pass"), pass);
        glUniform1i(program.get_uniform_location("is_queue_pass"), 0);
        for (const DispatchRange& dispatch_range : dispatch_ranges_) {
            glBindBufferBase(GL_SHADER_STORAGE_BUFFER, points_binding, dispatch_range.arena_buffer);
            for (std::uint32_t first = dispatch_range.first; first < dispatch_range.last; first += max_work_groups) {
                glUniform1ui(program.get_uniform_location("schedule_offset"), first);
                glDispatchCompute(std::min(dispatch_range.last - first, max_work_groups), 1, 1);
            }
        }
        glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT | GL_COMMAND_BARRIER_BIT);
        glUniform1i(program.get_uniform_location("is_queue_pass"), 1);
        glBindBuffer(GL_DISPATCH_INDIRECT_BUFFER, queue_.get_name());
        glDispatchComputeIndirect(0);
        glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT | GL_BUFFER_UPDATE_BARRIER_BIT);
    }

    void resolve_colors(const RasterRules& rules, std::size_t batch_count) {
        pixel_batches_.resize(4 * get_pixel_count());
        use_program(resolve_program_, rules);
        glUniform1ui(resolve_program_.get_uniform_location("batch_count"), static_cast<GLuint>(batch_count));
        for (const DispatchRange& dispatch_range : dispatch_ranges_) {
            glBindBufferBase(GL_SHADER_STORAGE_BUFFER, points_binding, dispatch_range.arena_buffer);
            glUniform1ui(resolve_program_.get_uniform_location("arena_buffer"), dispatch_range.arena_buffer);
            glUniform1i(resolve_program_.get_uniform_location("is_first_pass"),
                        &dispatch_range == dispatch_ranges_.data() ? 1 : 0);
            surface_.draw_fullscreen();
            glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT | GL_BUFFER_UPDATE_BARRIER_BIT);
        }
    }

    void blend_points(const RasterRules& rules, const GlTexture& target) {
        if (!blend_resources_) blend_resources_ = std::make_unique<BlendResources>();
        blend_resources_->sums.fill(16 * get_pixel_count(), 0);
        glBindFramebuffer(GL_FRAMEBUFFER, 0);  // A texture must not be read while it is attached.
        target.bind();
        dispatch_pass(blend_resources_->accumulate_program, rules, 0);
        use_program(blend_resources_->normalize_program, rules);
        surface_.draw_fullscreen_color_only();
    }

    GlProgram splat_program_;
    int pass_count_;
    GlProgram resolve_program_{"screen.vert", "resolve.frag", make_defines(""), 430};
    std::unique_ptr<BlendResources> blend_resources_;  ///< Created on first use.
    PointPool pool_;
    ShapeBuffer shapes_;
    ShaderBuffer batches_{batches_binding};
    ShaderBuffer ranges_{ranges_binding};
    ShaderBuffer schedule_{schedule_binding};
    ShaderBuffer queue_{queue_binding};
    ShaderBuffer pixels_{pixels_binding};
    ShaderBuffer pixel_batches_{pixel_batches_binding};
    std::vector<DispatchRange> dispatch_ranges_;
    glm::ivec2 size_{0};
    GlSurface surface_;
    GlQuadRenderer quads_;
};

std::unique_ptr<Rasterizer> make_compute_rasterizer(std::string_view defines, int pass_count) {
    if (GLAD_GL_VERSION_4_3 == 0)
        throw_error(DiagnosticCode::unsupported, "compute shaders require OpenGL 4.3, which the driver lacks");
    return std::make_unique<ComputeRasterizer>(defines, pass_count);
}

}  // namespace

std::unique_ptr<Rasterizer> make_atomic64_compute_rasterizer() {
    if (GLAD_GL_ARB_gpu_shader_int64 == 0 || GLAD_GL_NV_shader_atomic_int64 == 0) {
        throw_error(DiagnosticCode::unsupported,
                    "the driver lacks 64-bit atomics (GL_ARB_gpu_shader_int64 and GL_NV_shader_atomic_int64)");
    }
    return make_compute_rasterizer(
        "#extension GL_ARB_gpu_shader_int64 : require\n#extension GL_NV_shader_atomic_int64 : require\n#define "
        "ATOMIC_64",
        1);
}

std::unique_ptr<Rasterizer> make_two_pass_compute_rasterizer() {
    return make_compute_rasterizer("", 2);
}

}  // namespace cairn
