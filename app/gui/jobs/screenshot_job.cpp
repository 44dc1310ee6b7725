#include "app/gui/jobs/screenshot_job.h"

#include "app/images/camera_path.h"
#include "app/images/image_overlay_painter.h"
#include "loaders/io/output/staged_output.h"

namespace cairn {

ScreenshotJob::ScreenshotJob(const RenderRequest& live_request, const ScreenshotOptions& options,
                             std::filesystem::path output_path, std::vector<Camera> cameras)
    : request_(options.make_request(live_request)),
      is_georeferenced_(options.is_georeferenced && is_plan_view(live_request) && cameras.empty()),
      output_path_(std::move(output_path)),
      cameras_(std::move(cameras)) {
    if (!cameras_.empty()) request_.camera = cameras_.front();
}

bool ScreenshotJob::advance(const Document& document, Viewport& viewport, const EarthworkCache& earthwork_cache,
                            Executor& executor, Renderer& renderer) {
    if (is_saving()) {
        if (!save_job_.is_done()) return false;
        save_job_.take_result();
        if (frame_index_ + 1 >= cameras_.size()) return true;
        request_.camera = cameras_[++frame_index_];
        image_renderer_.reset();
        return false;
    }
    if (!image_renderer_) {
        if (document.get_scene().get_pending_count() > 0 || document.get_scene().has_outage() ||
            (request_.settings.shows_measurements && earthwork_cache.is_busy()))
            return false;
        start_rendering(document, viewport, earthwork_cache);
    }
    image_renderer_->render_next_tile(renderer);
    if (!image_renderer_->is_done()) return false;
    image_ = image_renderer_->take_image();
    draw_overlays(*overlays_, image_);
    if (output_path_.empty()) return true;
    save_job_ = executor.start_job([image = take_image(), path = get_frame_path(frame_index_),
                                    georeference = georeference_](const TaskContext& /*task*/) {
        StagedOutput output(path);
        save_image(image, output, georeference);
    });
    return false;
}

void ScreenshotJob::start_rendering(const Document& document, Viewport& viewport,
                                    const EarthworkCache& earthwork_cache) {
    const Scene& scene = document.get_scene();
    const Markup& markup = document.get_markup();
    Frame frame = viewport.build_secondary_frame(request_);
    overlays_.emplace(request_, scene, frame, earthwork_cache.evaluate_measurements(markup.measurements),
                      markup.profile_line);
    image_renderer_ = std::make_unique<TiledImageRenderer>(std::move(frame));
    if (is_georeferenced_) georeference_ = Georeference::from_request(request_, scene);
}

std::filesystem::path ScreenshotJob::get_frame_path(std::size_t frame_index) const {
    return cameras_.empty() ? output_path_ : make_frame_path(output_path_, frame_index, cameras_.size());
}

std::string ScreenshotJob::get_status() const {
    if (!cameras_.empty()) return fmt::format("Writing frame {} of {}", frame_index_ + 1, cameras_.size());
    if (!image_renderer_) return "Loading detail for the screenshot";
    return is_rendering() ? fmt::format("Rendering the screenshot: {:.0f}%", 100 * image_renderer_->get_progress())
                          : "Saving the screenshot";
}

std::string ScreenshotJob::get_result_message() const {
    if (output_path_.empty()) return "Copied the screenshot";
    return "Saved " + get_frame_path(0).string() +
           (cameras_.empty() ? "" : " to " + get_frame_path(frame_index_).filename().string());
}

}  // namespace cairn
