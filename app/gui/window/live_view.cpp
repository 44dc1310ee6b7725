#include "app/gui/window/live_view.h"

#include "app/engine/scene/still_budget.h"
#include "octree/platform/system_memory.h"
#include "renderer/pick.h"

namespace cairn {
namespace {

constexpr double gpu_target_frame_ms = 1000.0 / 60;
constexpr double cpu_target_frame_ms = 1000.0 / 30;
constexpr double max_step_seconds = 0.25;
constexpr int surface_pick_radius_pixels = 12;

/// A view is at rest after this time without change, or after the longer time if data is still pending.
constexpr double rest_delay_ms = 100;
constexpr double pending_rest_delay_ms = 1000;

/// While data loads, still images are at least this far apart, which leaves the processor to the decoders.
constexpr double loading_still_interval_ms = 700;

/// Returns what a draft shows at once, even at rest: which trees are visible, and how they are rotated.
std::vector<std::pair<const Tree*, glm::dmat3>> list_tree_placements(const Scene& scene) {
    std::vector<std::pair<const Tree*, glm::dmat3>> placements;
    for (const Tree* tree : scene.get_visible_trees()) placements.emplace_back(tree, tree->get_rotation());
    return placements;
}

}  // namespace

std::optional<Image> LiveView::draw(GLuint framebuffer) {
    const double elapsed_seconds =
        was_moving_ ? std::min(frame_stopwatch_.get_elapsed_ms() / 1000, max_step_seconds) : 0;
    frame_stopwatch_ = {};
    const Selection selection = update_streaming(elapsed_seconds);
    was_moving_ = viewport_->get_camera_controller().is_moving();

    // The draft must leave `renderer_` before a screenshot or a still image overwrites it.
    const bool is_outdated = is_draft_outdated();
    if (!is_outdated && !std::exchange(is_image_cached_, true))
        renderer_.shade(frame_, cached_image_.resize_and_bind(rendered_request_.size));
    renderer_.select_rasterizer(document_->get_settings().rasterizer);
    const bool had_screenshot_job = background_work_->screenshot_job != nullptr;
    if (!is_outdated && !had_screenshot_job) refine(selection);
    std::optional<Image> clipboard_image = had_screenshot_job ? advance_screenshot() : std::nullopt;
    if (is_outdated) {
        draw_draft(selection, framebuffer);
    } else {
        cached_image_.copy_to(framebuffer);
    }
    report_rasterizer_diagnostics();
    return clipboard_image;
}

Selection LiveView::update_streaming(double elapsed_seconds) {
    const RenderRequest* screenshot_request = background_work_->get_screenshot_request();
    const bool is_loading = document_->get_scene().get_pending_count() > 0;
    if (!motion_budget_ && !is_draft_outdated() && !viewport_->get_camera_controller().is_moving() &&
        draw_stopwatch_.get_elapsed_ms() > (is_loading ? pending_rest_delay_ms : rest_delay_ms)) {
        motion_budget_ = rendered_request_.settings.point_budget;
        viewport_->set_automatic_budget(std::clamp(get_still_budget(rendered_request_), *motion_budget_,
                                                   std::max(*motion_budget_, renderer_.get_max_point_budget())));
        rendered_request_ = viewport_->make_request();
    }
    Selection selection = viewport_->update_streaming(elapsed_seconds, screenshot_request);
    if (!motion_budget_ || !is_draft_outdated()) return selection;

    viewport_->set_automatic_budget(*std::exchange(motion_budget_, std::nullopt));
    rendered_revision_.reset();
    still_revision_.reset();
    refiner_.cancel();
    return viewport_->update_streaming(0, screenshot_request);
}

bool LiveView::is_draft_outdated() const {
    const Scene& scene = document_->get_scene();
    // At rest, new nodes go into the next still image.
    return viewport_->make_request() != rendered_request_ ||
           (motion_budget_ ? list_tree_placements(scene) != rendered_trees_
                           : rendered_revision_ != scene.get_revision());
}

bool LiveView::should_start_still_image() const {
    const Scene& scene = document_->get_scene();
    return motion_budget_ && !refiner_.is_running() && still_revision_ != scene.get_revision() &&
           (scene.get_pending_count() == 0 || draw_stopwatch_.get_elapsed_ms() > loading_still_interval_ms);
}

void LiveView::refine(const Selection& selection) {
    if (should_start_still_image()) {
        Frame frame = build_frame(selection);
        if (!frame.is_complete) return;
        still_revision_ = document_->get_scene().get_revision();
        still_frame_ = frame;
        refiner_.start_image(std::move(frame));
    } else if (const std::optional<Image> image = refiner_.render_next_step(renderer_, get_target_frame_ms() * 0.75)) {
        cached_image_.upload_image(*image);
        frame_ = std::exchange(still_frame_, {});
        statistics_->point_count = frame_.get_point_count();
        statistics_->node_count = frame_.node_count;
        draw_stopwatch_ = {};
    }
}

Frame LiveView::build_frame(const Selection& selection) {
    Frame frame = viewport_->build_frame(selection, get_interactive_measurement_limit());
    // The window does not support a transparent background.
    frame.lighting.background = frame.lighting.background.value_or(0);
    frame.opaque.is_interactive = frame.translucent.is_interactive = true;
    return frame;
}

double LiveView::get_target_frame_ms() const {
    return renderer_.get_rasterizer_name() == "cpu" ? cpu_target_frame_ms : gpu_target_frame_ms;
}

void LiveView::report_rasterizer_diagnostics() {
    for (const Diagnostic& diagnostic : renderer_.get_diagnostics()) {
        if (std::ranges::count(reported_diagnostics_, diagnostic) > 0) continue;
        reported_diagnostics_.push_back(diagnostic);
        notifications_->add(diagnostic);
    }
}

std::optional<Image> LiveView::advance_screenshot() {
    std::unique_ptr<ScreenshotJob>& job = background_work_->screenshot_job;
    std::optional<Image> clipboard_image;
    try {
        if (!job->advance(*document_, *viewport_, background_work_->earthwork_cache, background_work_->executor,
                          renderer_))
            return std::nullopt;
        if (job->get_output_path().empty()) clipboard_image = job->take_image();
        notifications_->add(make_status_message(job->get_result_message()));
    } catch (const std::exception& error) {
        notifications_->add(to_diagnostic(error).with_context("the screenshot failed"));
    }
    job.reset();
    return clipboard_image;
}

void LiveView::draw_draft(const Selection& selection, GLuint framebuffer) {
    const RenderRequest request = viewport_->make_request();
    const Scene& scene = document_->get_scene();
    glFinish();  // Excludes the wait for vsync from the frame time.
    const Stopwatch stopwatch;
    frame_ = build_frame(selection);
    still_frame_ = {};
    renderer_.use_motion_quality(frame_);
    frame_.opaque.should_blend = is_image_cached_ = false;
    const bool is_complete = renderer_.rasterize(frame_, {{0, 0}, request.size}) && frame_.is_complete;
    rendered_revision_ = is_complete ? std::optional(scene.get_revision()) : std::nullopt;
    glFinish();
    const double rasterize_ms = stopwatch.get_elapsed_ms();
    renderer_.march_fog(frame_, FogQuality::draft);
    renderer_.shade(frame_, framebuffer);
    glFinish();

    const FrameCost cost{selection.get_loaded_cost(), rasterize_ms, stopwatch.get_elapsed_ms() - rasterize_ms,
                         selection.is_budget_limited, request.camera != rendered_request_.camera};
    *statistics_ = {frame_.get_point_count(), frame_.node_count, stopwatch.get_elapsed_ms(),
                    renderer_.get_rasterizer_name(), renderer_.get_max_point_budget()};
    // Return the memory of a closed layer to the OS; the next layer might not fit in the fragmented heap.
    if (std::exchange(rendered_layer_count_, scene.get_layers().size()) > scene.get_layers().size())
        release_free_memory();
    rendered_request_ = request;
    rendered_trees_ = list_tree_placements(scene);
    draw_stopwatch_ = {};
    if (request.settings.is_budget_automatic && is_complete) {
        viewport_->set_automatic_budget(governor_.compute_next_budget(
            request.settings.point_budget, cost, get_target_frame_ms(), renderer_.get_max_point_budget()));
    }
}

bool LiveView::needs_another_frame() const {
    return viewport_->get_camera_controller().is_moving() || is_draft_outdated() ||
           (background_work_->screenshot_job ? background_work_->screenshot_job->is_rendering()
                                             : refiner_.is_running() || should_start_still_image());
}

bool LiveView::has_pending_refinement() const {
    return refiner_.is_running() || still_revision_ != document_->get_scene().get_revision();
}

std::optional<glm::dvec3> LiveView::pick_surface(const glm::dvec2& pixel) const {
    return pick_surface_position(frame_, pixel,
                                 static_cast<int>(surface_pick_radius_pixels * rendered_request_.pixel_scale));
}

}  // namespace cairn
