#pragma once

#include "app/engine/document/document.h"
#include "app/engine/scene/frame_builder.h"
#include "app/gui/state/camera_controller.h"

namespace cairn {

/// A window's view of a document: the camera, the size and the automatic point budget. Makes no GL calls.
class Viewport {
public:
    /// `scene` is that of `document`; the viewport only loads its nodes. Both must outlive the viewport.
    Viewport(const Document& document, Scene& scene, const Viewpoint& viewpoint, const glm::ivec2& size)
        : document_(&document), scene_(&scene), camera_controller_(viewpoint), size_(size) {}

    CameraController& get_camera_controller() { return camera_controller_; }

    /// Starts over from `viewpoint`, with the default automatic budget.
    void reset_viewpoint(const Viewpoint& viewpoint);

    /// `size` is in device pixels.
    void resize(const glm::ivec2& size, double pixel_scale);

    /// Sets the point budget until it stops being automatic. An automatic budget starts from the default.
    void set_automatic_budget(double budget);
    void reset_automatic_budget() { automatic_budget_.reset(); }

    /// See `RenderRequest::prefetched_attributes`.
    void set_prefetched_attributes(std::vector<std::string> names) { prefetched_attributes_ = std::move(names); }

    RenderRequest make_request() const;

    /// Returns the document with the camera, the image size and the coordinate system.
    Project make_project() const;

    /// Processes completed loads, advances the camera by `elapsed_seconds`, and requests the nodes that the view and
    /// `secondary_request`, which may be null, still need. Returns the selection for the view.
    Selection update_streaming(double elapsed_seconds, const RenderRequest* secondary_request);

    /// Builds a frame from the resident nodes of the view, with the point shapes that are on screen, or of `selection`.
    Frame build_frame();
    Frame build_frame(const Selection& selection, std::uint64_t max_measured_point_count);

    /// Builds a frame for another request, without evicting the colors and filter results that the view has cached.
    Frame build_secondary_frame(const RenderRequest& request);

private:
    const Document* document_;
    Scene* scene_;
    CameraController camera_controller_;
    FrameBuilder frame_builder_;
    glm::ivec2 size_;
    double pixel_scale_ = 1;
    std::optional<double> automatic_budget_;
    std::vector<std::string> prefetched_attributes_;
};

}  // namespace cairn
