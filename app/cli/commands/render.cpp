#include "app/cli/commands/commands.h"
#include "app/cli/commands/headless_view.h"
#include "app/cli/output/report.h"
#include "app/images/camera_path.h"
#include "app/images/image_overlay_painter.h"
#include "app/images/offscreen_application.h"
#include "loaders/io/file_system.h"
#include "loaders/io/output/staged_output.h"
#include "octree/core/concurrent_queue.h"
#include "octree/core/executor.h"
#include "octree/core/scope_guard.h"
#include "octree/core/string_utils.h"
#include "octree/platform/process_clock.h"
#include "renderer/color/legend.h"
#include "renderer/gl/offscreen_context.h"

namespace cairn {
namespace {

std::vector<Camera> make_path_cameras(const Options& options, const HeadlessView& view) {
    if (options.camera_path == CameraPath::fly_through)
        return make_fly_through_path(options.markup.get_view_cameras(view.get_scene()), options.frame_count);
    const RenderRequest& request = view.get_request();
    const std::vector<glm::dvec3> focus_points = view.get_scene().get_focus_points();
    Camera start_camera = request.camera;
    if (!options.viewpoint.eye && !options.viewpoint.distance && !focus_points.empty()) {
        // Keep the data inside the image at every turntable angle.
        if (!options.viewpoint.target) start_camera.target = Box::from_points(focus_points).get_center();
        for (Camera rotated_camera : make_turntable_path(start_camera, 36)) {
            rotated_camera.fit_distance(focus_points, request.get_projection(), request.size);
            start_camera.distance = std::max(start_camera.distance, rotated_camera.distance);
        }
    }
    return make_turntable_path(start_camera, options.frame_count);
}

Image render_image(Frame frame, Renderer& renderer) {
    TiledImageRenderer tiled_renderer(std::move(frame));
    while (!tiled_renderer.is_done()) tiled_renderer.render_next_tile(renderer);
    return tiled_renderer.take_image();
}

void check_usage(const Options& options) {
    // The output is overwritten without confirmation, so a mistyped path must not be able to name a data file.
    if (const std::string extension = options.output_path.extension(); !equals_ignoring_case(extension, ".png"))
        throw_error(DiagnosticCode::usage, "-o: unsupported extension \"{}\" (expected .png)", extension);
    if (options.camera_path == CameraPath::fly_through && options.markup.views.size() < 2) {
        throw_error(DiagnosticCode::usage, "--fly-through requires a project with at least 2 named views (found {})",
                    options.markup.views.size());
    }
    if (options.camera_path != CameraPath::none)
        check_no_stale_frames(options.output_path, static_cast<std::size_t>(options.frame_count));
}

}  // namespace

ExitStatus run_render(const Options& options, FileSystem& file_system) {
    check_usage(options);
    StagedOutput output(options.output_path);
    std::optional<OffscreenApplication> application;
    if (options.settings.has_overlays()) application.emplace();

    // Initializing OpenGL and compiling shaders take about as long as loading a small view, so both run concurrently.
    HeadlessView view(options, file_system);
    ConcurrentQueue<std::optional<Frame>> partial_frames;  // Terminated by `std::nullopt`.
    Executor executor;
    Job<Frame> load_job = executor.start_job([&](const TaskContext& /*task*/) {
        const ScopeGuard end_marker_guard([&] { partial_frames.push(std::nullopt); });
        return view.load_initial_view([&](Frame frame) { partial_frames.push(std::move(frame)); });
    });
    const OffscreenContext context;
    Renderer renderer;
    renderer.select_rasterizer(options.settings.rasterizer);

    std::optional<double> first_image_ms;
    partial_frames.wait();
    if (std::optional<Frame> frame = std::move(partial_frames.pop_all().back())) {
        renderer.use_motion_quality(*frame);
        TiledImageRenderer(std::move(*frame))
            .render_next_tile(renderer, TiledImageRenderer::max_tile_dimension, FogQuality::draft);
        first_image_ms = get_process_uptime_ms();
    }

    const Frame frame = load_job.take_result();
    if (!view.has_read_data() && has_errors(view.get_diagnostics()))
        return report_diagnostics(view.get_diagnostics(), false);
    const std::vector<EvaluatedMeasurement> measurement_results =
        options.settings.shows_measurements ? view.compute_measurements() : std::vector<EvaluatedMeasurement>{};
    double final_image_ms = 0;
    const auto write_frame = [&](const Frame& source_frame, StagedOutput& destination) {
        Image image = render_image(source_frame, renderer);
        RenderRequest overlay_request = view.get_request();
        overlay_request.pixel_scale = compute_overlay_scale(overlay_request.size);
        draw_overlays(
            {overlay_request, view.get_scene(), source_frame, measurement_results, options.markup.profile_line}, image);
        final_image_ms = get_process_uptime_ms();
        save_image(image, destination,
                   options.plan_view ? std::optional(Georeference::from_request(view.get_request(), view.get_scene()))
                                     : std::nullopt);
    };
    if (options.camera_path == CameraPath::none) {
        write_frame(frame, output);
    } else {
        const std::vector<Camera> cameras = make_path_cameras(options, view);
        for (std::size_t i = 0; i < cameras.size(); ++i) {
            StagedOutput numbered_output(make_frame_path(options.output_path, i, cameras.size()));
            write_frame(view.load_view(cameras[i]), numbered_output);
        }
    }

    std::ranges::for_each(renderer.get_diagnostics(), print_diagnostic);
    if (frame.node_count == 0 && !has_errors(view.get_diagnostics()))
        print_warning("the image is empty: no data is in view");

    Report report;
    report.add("points_drawn", frame.get_point_count());
    report.add("nodes_drawn", frame.node_count);
    report.add("nodes_failed", view.get_failed_node_count());
    report.add("rasterizer", std::string(renderer.get_rasterizer_name()));
    if (const std::optional<Legend> legend =
            make_legend(view.get_scene().get_styled_trees(), view.get_request().get_color_scheme());
        legend && legend->scale.ramp)
        report.add("color_range", legend->scale.range);
    report.add_duration_ms("first_picture_ms", first_image_ms.value_or(final_image_ms));
    report.add_duration_ms("settled_ms", final_image_ms);
    report.add("requests", file_system.get_io_stats().request_count.load());
    report.add("bytes", file_system.get_io_stats().byte_count.load());
    if (options.prints_json) report.print(true);
    return report_diagnostics(view.get_diagnostics(), true);
}

}  // namespace cairn
