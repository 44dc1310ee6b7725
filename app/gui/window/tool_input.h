#pragma once

#include <glm/vec2.hpp>

#include <optional>

class QEvent;
class QMouseEvent;

namespace cairn {

class Tool;

/// Routes mouse and key events between a tool and the camera. Clicks and drags captured by `Tool::on_press` go to the
/// tool; other drags go to the camera.
class ToolInput {
public:
    /// Returns true if `event` was consumed and must not be passed to the camera.
    bool handle_event(QEvent& event, Tool& tool);

    /// Set while the mouse pointer hovers over the view. In logical pixels, as for `OverlayPainter`.
    const std::optional<glm::dvec2>& get_pointer_position() const { return pointer_position_; }
    void clear_pointer_position() { pointer_position_.reset(); }

    /// Call when the active tool changes.
    void reset() { press_.reset(); }

private:
    struct ButtonPress {
        glm::dvec2 pixel{0};
        bool is_captured = false;
        bool has_moved = false;
        bool is_double_click = false;
    };

    bool handle_mouse_event(const QMouseEvent& event, Tool& tool);
    bool handle_mouse_move(const glm::dvec2& pixel, Tool& tool);

    std::optional<ButtonPress> press_;
    std::optional<glm::dvec2> pointer_position_;
};

}  // namespace cairn
