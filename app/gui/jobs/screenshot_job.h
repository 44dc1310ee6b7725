#pragma once

#include "app/engine/document/document.h"
#include "app/engine/overlay/overlays.h"
#include "app/gui/jobs/earthwork_cache.h"
#include "app/gui/state/screenshot_options.h"
#include "app/gui/state/viewport.h"
#include "app/images/plan_view.h"
#include "octree/core/executor.h"
#include "renderer/tiled_image_renderer.h"

#include <filesystem>

namespace cairn {

/// Loads the nodes for a render request at full detail, renders the image and saves it, incrementally over successive
/// frames of the window.
class ScreenshotJob {
public:
    /// If `output_path` is empty, the image is retained for `take_image`. If `cameras` is not empty, one numbered file
    /// is written per camera.
    ScreenshotJob(const RenderRequest& live_request, const ScreenshotOptions& options,
                  std::filesystem::path output_path, std::vector<Camera> cameras);

    /// Waits for a file that is being written, so that it cannot replace a later screenshot with the same path.
    ~ScreenshotJob() { save_job_.wait(); }

    const std::filesystem::path& get_output_path() const { return output_path_; }

    /// Returns the render request while its nodes are loading, otherwise nullptr. The caller must request those nodes
    /// before calling `advance`.
    const RenderRequest* get_pending_request() const { return image_renderer_ ? nullptr : &request_; }

    /// Performs the next step, which may use `renderer`. Returns true when finished. Throws if saving failed.
    bool advance(const Document& document, Viewport& viewport, const EarthworkCache& earthwork_cache,
                 Executor& executor, Renderer& renderer);

    /// Returns true while tiles remain to be rendered; the caller should keep scheduling frames.
    bool is_rendering() const { return image_renderer_ && !image_renderer_->is_done(); }
    bool is_saving() const { return save_job_.is_pending(); }
    std::string get_status() const;
    std::string get_result_message() const;
    Image take_image() { return std::move(image_); }

private:
    void start_rendering(const Document& document, Viewport& viewport, const EarthworkCache& earthwork_cache);
    std::filesystem::path get_frame_path(std::size_t frame_index) const;

    RenderRequest request_;
    bool is_georeferenced_;
    std::filesystem::path output_path_;
    std::vector<Camera> cameras_;
    std::size_t frame_index_ = 0;
    std::unique_ptr<TiledImageRenderer> image_renderer_;
    std::optional<Overlays> overlays_;
    std::optional<Georeference> georeference_;
    Image image_;
    Job<void> save_job_;
};

}  // namespace cairn
