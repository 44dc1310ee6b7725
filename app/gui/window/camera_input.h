#pragma once

#include "app/gui/state/camera_controller.h"
#include "app/gui/state/cursor_probe.h"

#include <map>

class QEvent;
class QKeyEvent;
class QSinglePointEvent;

namespace cairn {

/// Returns the position of `event` in device pixels from the bottom left of the view that `request` describes.
glm::dvec2 get_device_pixel(const QSinglePointEvent& event, const RenderRequest& request);

/// Translates mouse events and movement keys into `CameraController` calls.
class CameraInput {
public:
    CameraInput(CameraController& camera_controller, SurfacePickFunction pick_surface)
        : camera_controller_(&camera_controller), pick_surface_(std::move(pick_surface)) {}

    /// Returns true if `event` was consumed. `request` provides the size and pixel scale of the view.
    bool handle_event(QEvent& event, const RenderRequest& request);

private:
    bool handle_pointer_event(const QSinglePointEvent& event, const RenderRequest& request);
    bool handle_key_event(QKeyEvent& event);

    CameraController* camera_controller_;
    SurfacePickFunction pick_surface_;
    glm::dvec2 last_pixel_{0};
    std::optional<glm::dvec2> press_pixel_;      ///< Set until the drag starts; a click has no effect.
    std::map<std::uint32_t, int> pressed_keys_;  ///< The `Qt::Key` by scan code.
};

}  // namespace cairn
