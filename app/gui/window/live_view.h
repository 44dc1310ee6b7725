#pragma once

#include "app/gui/jobs/background_work.h"
#include "app/gui/state/ui_state.h"
#include "app/gui/window/frame_governor.h"
#include "app/gui/window/still_refiner.h"

namespace cairn {

/// Draws a `Viewport`. A change is shown at once as a draft, with the budget that holds the frame rate. At rest, the
/// view loads to the still budget, and a still image that is rendered in steps replaces the draft. The GL context must
/// be current for the lifetime of the object.
class LiveView {
public:
    LiveView(const Document& document, Viewport& viewport, BackgroundWork& background_work, UiState& ui_state)
        : document_(&document),
          viewport_(&viewport),
          background_work_(&background_work),
          notifications_(&ui_state.notifications),
          statistics_(&ui_state.statistics) {}

    /// Returns the screenshot if one for the clipboard completed during this call.
    std::optional<Image> draw(GLuint framebuffer);

    /// Returns true if the next frame would differ even without input or new data.
    bool needs_another_frame() const;

    /// Returns true if a later frame will show a better still image, provided that the view stays unchanged.
    bool has_pending_refinement() const;

    /// Returns the position of the surface that is displayed at or near `pixel`.
    std::optional<glm::dvec3> pick_surface(const glm::dvec2& pixel) const;

private:
    std::optional<Image> advance_screenshot();

    /// Also enters and leaves the state of rest.
    Selection update_streaming(double elapsed_seconds);
    bool is_draft_outdated() const;
    bool should_start_still_image() const;
    void refine(const Selection& selection);
    Frame build_frame(const Selection& selection);
    double get_target_frame_ms() const;
    void report_rasterizer_diagnostics();
    void draw_draft(const Selection& selection, GLuint framebuffer);

    const Document* document_;
    Viewport* viewport_;
    BackgroundWork* background_work_;
    NotificationList* notifications_;
    FrameStatistics* statistics_;
    Renderer renderer_;
    FrameGovernor governor_;
    Frame frame_;  ///< The one that is displayed.
    RenderRequest rendered_request_;
    std::vector<std::pair<const Tree*, glm::dmat3>>
        rendered_trees_;                              ///< Only compared, because they may no longer exist.
    std::optional<std::uint64_t> rendered_revision_;  ///< The scene revision of the draft, if that is complete.
    OffscreenFramebuffer cached_image_;
    bool is_image_cached_ = false;

    std::optional<double> motion_budget_;  ///< The budget for the next draft. Set if and only if the view is at rest.
    StillRefiner refiner_;
    Frame still_frame_;                            ///< The one that `refiner_` renders.
    std::optional<std::uint64_t> still_revision_;  ///< The scene revision of the latest still image that was started.

    Diagnostics reported_diagnostics_;
    std::size_t rendered_layer_count_ = 0;
    Stopwatch frame_stopwatch_;
    Stopwatch draw_stopwatch_;  ///< Since the displayed image last changed.
    bool was_moving_ = false;
};

}  // namespace cairn
