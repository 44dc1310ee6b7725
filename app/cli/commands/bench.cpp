#include "app/cli/commands/bench_changes.h"
#include "app/cli/commands/commands.h"
#include "app/cli/commands/headless_view.h"
#include "app/cli/output/report.h"
#include "app/engine/scene/inspect.h"
#include "octree/core/percentile.h"
#include "octree/core/stopwatch.h"
#include "renderer/gl/driver.h"
#include "renderer/gl/offscreen_context.h"
#include "renderer/tiled_image_renderer.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace cairn {
namespace {

constexpr double yaw_amplitude_radians = 0.04;
constexpr int oscillation_period_frames = 20;
constexpr int still_frame_count = 3;
constexpr int warm_up_frame_count = 3;

class Benchmark {
public:
    Benchmark(const Options& options, HeadlessView& view)
        : options_(&options), view_(&view), base_camera_(view.get_request().camera) {
        renderer_.select_rasterizer(options.settings.rasterizer);
        for (int index = 0; index < std::min(options.frame_count, oscillation_period_frames); ++index)
            view.load_view(prepare_frame(index));
    }

    void measure_frames(Report& report) {
        std::vector<double> frame_ms;
        std::vector<double> select_ms;
        std::vector<double> rasterize_ms;
        std::vector<std::uint64_t> point_counts;
        std::vector<std::uint64_t> node_counts;
        for (int index = -warm_up_frame_count; index < options_->frame_count; ++index) {
            const Stopwatch stopwatch;
            Frame frame = view_->compose_frame(prepare_frame(std::max(index, 0)));
            renderer_.use_motion_quality(frame);
            const double select_duration_ms = stopwatch.get_elapsed_ms();
            const double rasterize_duration_ms = draw_frame(frame);
            if (index < 0) continue;
            frame_ms.push_back(stopwatch.get_elapsed_ms());
            select_ms.push_back(select_duration_ms);
            rasterize_ms.push_back(rasterize_duration_ms);
            point_counts.push_back(frame.get_point_count());
            node_counts.push_back(frame.node_count);
        }
        report.add("rasterizer", std::string(renderer_.get_rasterizer_name()));
        report.add("gl_renderer", get_gl_renderer_name());
        report.add("points_drawn", compute_percentile(point_counts, 0.5));
        report.add("nodes_drawn", compute_percentile(node_counts, 0.5));
        report.add_duration_ms("frame_ms", compute_percentile(frame_ms, 0.5));
        report.add_duration_ms("frame_ms_p99", compute_percentile(frame_ms, 0.99));
        report.add_duration_ms("select_ms", compute_percentile(select_ms, 0.5));
        report.add_duration_ms("rasterize_ms", compute_percentile(rasterize_ms, 0.5));
    }

    /// Measures the time from a settings change to the complete image, including any loading.
    void measure_changes(Report& report) {
        std::vector<double> change_ms;
        for (int index = 0; index < std::min(options_->frame_count, oscillation_period_frames); ++index) {
            const Stopwatch stopwatch;
            Frame frame = view_->load_view(prepare_frame(index));
            renderer_.use_motion_quality(frame);
            draw_frame(frame);
            change_ms.push_back(stopwatch.get_elapsed_ms());
        }
        report.add_duration_ms("change_ms", compute_percentile(change_ms, 0.5));
    }

    /// Measures a frame at the quality of a stationary view.
    void measure_still_frames(Report& report) {
        const Frame frame = view_->load_view(base_camera_);
        std::vector<double> still_ms;
        for (int index = 0; index < std::min(options_->frame_count, still_frame_count); ++index) {
            const Stopwatch stopwatch;
            draw_frame(frame);
            still_ms.push_back(stopwatch.get_elapsed_ms());
        }
        report.add_duration_ms("still_ms", compute_percentile(still_ms, 0.5));
    }

    /// Picks at a grid of pixels across the image. Pixels without a hit are excluded.
    void measure_picks(Report& report) {
        constexpr int grid_size = 6;
        constexpr int radius_pixels = 9;
        std::vector<double> pick_ms;
        std::vector<double> inspect_ms;
        view_->load_view(base_camera_);
        for (int index = 0; index < grid_size * grid_size; ++index) {
            const Stopwatch stopwatch;
            const glm::ivec2 pixel =
                options_->image_size * (glm::ivec2(index % grid_size, index / grid_size) + 1) / (grid_size + 1);
            const std::optional<PickHit> hit = pick_pixel(view_->compose_frame(base_camera_), pixel, radius_pixels);
            if (!hit) continue;
            pick_ms.push_back(stopwatch.get_elapsed_ms());
            const auto inspect_point = make_inspection_job(*hit);
            inspect_point({});
            inspect_ms.push_back(stopwatch.get_elapsed_ms());
        }
        if (pick_ms.empty()) return;
        report.add_duration_ms("pick_ms", compute_percentile(pick_ms, 0.5));
        report.add_duration_ms("inspect_ms", compute_percentile(inspect_ms, 0.5));
    }

    void print_renderer_warnings() const { std::ranges::for_each(renderer_.get_diagnostics(), print_diagnostic); }

private:
    /// Applies the settings change for `frame_index` and returns the camera for that frame.
    Camera prepare_frame(int frame_index) {
        const double oscillation = std::sin(2 * std::numbers::pi * frame_index / oscillation_period_frames);
        if (options_->bench_change != nullptr)
            options_->bench_change->apply(view_->get_settings(), view_->get_scene(), (1 + oscillation) / 2);
        Camera camera = base_camera_;
        camera.orientation.yaw += yaw_amplitude_radians * oscillation;
        return camera;
    }

    /// Returns the time before shading, in milliseconds.
    double draw_frame(const Frame& frame) {
        const Stopwatch stopwatch;
        renderer_.rasterize(frame, {{0, 0}, options_->image_size});
        renderer_.march_fog(frame, FogQuality::draft);
        const double rasterize_duration_ms = stopwatch.get_elapsed_ms();
        renderer_.shade(frame, framebuffer_.resize_and_bind(options_->image_size));
        glFinish();
        return rasterize_duration_ms;
    }

    const Options* options_;
    HeadlessView* view_;
    Camera base_camera_;
    OffscreenContext context_;
    Renderer renderer_;
    OffscreenFramebuffer framebuffer_;
};

}  // namespace

ExitStatus run_bench(const Options& options, FileSystem& file_system) {
    HeadlessView view(options, file_system);
    const Stopwatch load_stopwatch;
    view.load_initial_view([](const Frame&) {});
    const double load_ms = load_stopwatch.get_elapsed_ms();
    if (!view.has_read_data()) return report_diagnostics(view.get_diagnostics(), false);
    Benchmark benchmark(options, view);
    Report report;
    benchmark.measure_frames(report);
    report.add_duration_ms("load_ms", load_ms);
    if (options.bench_change != nullptr) benchmark.measure_changes(report);
    benchmark.measure_still_frames(report);
    benchmark.measure_picks(report);
    benchmark.print_renderer_warnings();
    report.print(options.prints_json);
    return report_diagnostics(view.get_diagnostics(), true);
}

}  // namespace cairn
