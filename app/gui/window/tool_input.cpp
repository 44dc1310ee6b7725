#include "app/gui/window/tool_input.h"

#include "app/gui/tools/tool.h"

#include <QKeyEvent>
#include <QMouseEvent>

namespace cairn {
namespace {

/// Maximum pointer movement between press and release that still counts as a click.
constexpr double drag_threshold_pixels = 4;

using ToolCommand = void (Tool::*)();

ToolCommand get_key_command(const QKeyEvent& key_event) {
    if (key_event.key() == Qt::Key_Return || key_event.key() == Qt::Key_Enter) return &Tool::finish_drawing;
    if (key_event.key() == Qt::Key_Backspace || key_event.matches(QKeySequence::Undo)) return &Tool::remove_last_point;
    return key_event.key() == Qt::Key_Escape ? &Tool::cancel_drawing : nullptr;
}

}  // namespace

bool ToolInput::handle_event(QEvent& event, Tool& tool) {
    if (const auto* mouse_event = dynamic_cast<const QMouseEvent*>(&event))
        return handle_mouse_event(*mouse_event, tool);
    if (event.type() == QEvent::Leave) return std::exchange(pointer_position_, {}).has_value();
    if (event.type() != QEvent::KeyPress && event.type() != QEvent::ShortcutOverride) return false;
    const ToolCommand command = tool.is_drawing() ? get_key_command(dynamic_cast<const QKeyEvent&>(event)) : nullptr;
    if (command == nullptr) return false;
    if (event.type() == QEvent::KeyPress) (tool.*command)();
    event.accept();
    return true;
}

bool ToolInput::handle_mouse_event(const QMouseEvent& event, Tool& tool) {
    const glm::dvec2 pixel(event.position().x(), event.position().y());
    pointer_position_ = event.buttons() == Qt::NoButton ? std::optional(pixel) : std::nullopt;
    if (event.type() == QEvent::MouseMove) return handle_mouse_move(pixel, tool) || pointer_position_;
    if (event.type() == QEvent::MouseButtonPress) {
        press_ = {pixel, event.button() == Qt::LeftButton && tool.on_press(pixel)};
        return press_->is_captured;
    }
    if (!press_) return false;
    if (event.type() == QEvent::MouseButtonDblClick) {
        press_->is_double_click = true;
        return press_->is_captured || tool.is_drawing();
    }
    const ButtonPress completed_press = *std::exchange(press_, {});
    if (completed_press.has_moved || (completed_press.is_double_click && !tool.is_drawing())) return true;
    if (event.button() == Qt::LeftButton) tool.on_click(completed_press.pixel);
    if (event.button() == Qt::RightButton) tool.finish_drawing();
    return true;
}

bool ToolInput::handle_mouse_move(const glm::dvec2& pixel, Tool& tool) {
    if (!press_) return false;
    press_->has_moved = press_->has_moved || glm::distance(pixel, press_->pixel) > drag_threshold_pixels;
    if (press_->has_moved && press_->is_captured) tool.on_drag(pixel);
    return press_->is_captured || !press_->has_moved;
}

}  // namespace cairn
