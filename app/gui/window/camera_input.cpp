#include "app/gui/window/camera_input.h"

#include "app/gui/state/key_bindings.h"

#include <QKeyEvent>
#include <QMouseEvent>

#include <algorithm>

namespace cairn {
namespace {

constexpr double fast_speed_factor = 4;

}  // namespace

glm::dvec2 get_device_pixel(const QSinglePointEvent& event, const RenderRequest& request) {
    return {event.position().x() * request.pixel_scale, request.size.y - event.position().y() * request.pixel_scale};
}

bool CameraInput::handle_event(QEvent& event, const RenderRequest& request) {
    switch (event.type()) {
        case QEvent::MouseButtonPress:
        case QEvent::MouseButtonDblClick:
        case QEvent::MouseMove:
        case QEvent::Wheel: return handle_pointer_event(dynamic_cast<const QSinglePointEvent&>(event), request);
        case QEvent::ShortcutOverride:
        case QEvent::KeyPress:
        case QEvent::KeyRelease: return handle_key_event(dynamic_cast<QKeyEvent&>(event));
        case QEvent::FocusOut:
            // The key release events will be delivered to another window.
            pressed_keys_.clear();
            camera_controller_->set_velocity({});
            return false;
        default: return false;
    }
}

bool CameraInput::handle_pointer_event(const QSinglePointEvent& event, const RenderRequest& request) {
    const glm::dvec2 pixel = get_device_pixel(event, request);
    const glm::dvec2 previous_pixel = std::exchange(last_pixel_, pixel);

    if (press_pixel_ && event.type() == QEvent::MouseMove && event.buttons() != Qt::NoButton) {
        camera_controller_->set_pivot(*press_pixel_, pick_surface_(*press_pixel_));
        press_pixel_.reset();
    }
    if (event.type() == QEvent::Wheel) {
        camera_controller_->set_pivot(pixel, pick_surface_(pixel));
        camera_controller_->zoom(dynamic_cast<const QWheelEvent&>(event).angleDelta().y() /
                                 double{QWheelEvent::DefaultDeltasPerStep});
    } else if (event.type() == QEvent::MouseButtonPress) {
        press_pixel_ = pixel;
    } else if (event.type() == QEvent::MouseButtonDblClick) {
        const std::optional<glm::dvec3> surface_point = pick_surface_(pixel);
        if (surface_point && event.button() == Qt::LeftButton) camera_controller_->go_to_point(*surface_point);
    } else if (event.buttons().testFlag(Qt::LeftButton)) {
        camera_controller_->rotate(previous_pixel, pixel);
    } else if (event.buttons().testAnyFlags(Qt::RightButton | Qt::MiddleButton)) {
        camera_controller_->pan(pixel - previous_pixel);
    } else {
        return false;
    }
    return true;
}

bool CameraInput::handle_key_event(QKeyEvent& event) {
    const std::uint32_t scan_code = event.nativeScanCode();
    if (event.type() == QEvent::KeyRelease) {
        if (event.isAutoRepeat() || pressed_keys_.erase(scan_code) == 0) return false;
    } else {
        if ((event.key() != Qt::Key_Shift &&
             std::ranges::count(movement_keys, scan_code, &MovementKey::scan_code) == 0) ||
            event.modifiers().testAnyFlags(Qt::ControlModifier | Qt::AltModifier | Qt::MetaModifier))
            return false;
        event.accept();  // No shortcut may receive the key.
        if (event.type() == QEvent::ShortcutOverride || event.isAutoRepeat()) return true;
        pressed_keys_[scan_code] = event.key();
    }
    glm::dvec3 velocity(0);
    for (const MovementKey& key : movement_keys) {
        if (pressed_keys_.contains(key.scan_code)) velocity += key.direction;
    }
    const bool is_fast =
        std::ranges::any_of(pressed_keys_, [](const auto& key) { return key.second == Qt::Key_Shift; });
    camera_controller_->set_velocity(velocity * (is_fast ? fast_speed_factor : 1));
    return true;
}

}  // namespace cairn
