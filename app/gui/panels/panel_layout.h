#pragma once

#include "app/gui/widgets/action_runner.h"

#include <glm/vec2.hpp>

#include <optional>
#include <string>

namespace cairn {

class Tool;
struct WindowContext;

/// Builds all panels, overlays and annotations for one frame. `tool` is the active tool, or nullptr. `pointer_position`
/// is set while the mouse pointer is over the view.
void draw_panels(const WindowContext& context, Tool* tool, const std::optional<glm::dvec2>& pointer_position,
                 const ActionRunner& run_action);

/// Concatenates the names, paths and messages that the panels may display. The text can contain any Unicode character.
std::string collect_user_text(const WindowContext& context);

}  // namespace cairn
