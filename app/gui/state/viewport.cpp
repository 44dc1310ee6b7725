#include "app/gui/state/viewport.h"

#include "app/engine/scene/load_loop.h"

namespace cairn {

void Viewport::reset_viewpoint(const Viewpoint& viewpoint) {
    camera_controller_ = CameraController(viewpoint);
    reset_automatic_budget();
}

void Viewport::resize(const glm::ivec2& size, double pixel_scale) {
    size_ = size;
    pixel_scale_ = pixel_scale;
}

void Viewport::set_automatic_budget(double budget) {
    automatic_budget_ = budget;
}

RenderRequest Viewport::make_request() const {
    RenderRequest request{.camera = camera_controller_.get_camera(),
                          .settings = document_->get_settings(),
                          .size = size_,
                          .pixel_scale = pixel_scale_,
                          .prefetched_attributes = prefetched_attributes_,
                          .is_process_memory_limit = true};
    // The document may still hold an earlier manual budget.
    if (request.settings.is_budget_automatic)
        request.settings.point_budget = automatic_budget_.value_or(Settings{}.point_budget);
    return request;
}

Project Viewport::make_project() const {
    Project project = document_->to_project();
    project.viewpoint = Viewpoint::from_camera(camera_controller_.get_camera(), *scene_);
    project.image_size = glm::round(glm::dvec2(size_) / pixel_scale_);
    project.coordinate_system = scene_->get_coordinate_system();
    return project;
}

Selection Viewport::update_streaming(double elapsed_seconds, const RenderRequest* secondary_request) {
    if (!document_->get_settings().is_budget_automatic) reset_automatic_budget();
    RenderRequest request = make_request();
    std::optional<RenderRequest> floor_request;
    if (const std::optional<FloorColumn> column = camera_controller_.get_floor_column();
        column && secondary_request == nullptr)
        secondary_request = &floor_request.emplace(make_floor_request(request, *column));
    const auto update_camera = [&] {
        camera_controller_.update(*scene_, request, elapsed_seconds);
        request.camera = camera_controller_.get_camera();
    };
    return run_load_step(
        *scene_, request,
        {.update_camera = update_camera, .secondary_request = secondary_request, .retries_outages = true});
}

Frame Viewport::build_frame() {
    return build_frame(select_scene_nodes(make_request(), *scene_), 0);
}

Frame Viewport::build_frame(const Selection& selection, std::uint64_t max_measured_point_count) {
    return frame_builder_.build_frame(make_request(), *scene_, selection, max_measured_point_count);
}

Frame Viewport::build_secondary_frame(const RenderRequest& request) {
    return FrameBuilder().build_frame(request, *scene_, select_scene_nodes(request, *scene_));
}

}  // namespace cairn
