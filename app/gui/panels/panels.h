#pragma once

#include "app/gui/widgets/action_runner.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace cairn {

struct BackgroundWork;
class CameraController;
class Document;
struct FrameStatistics;
class KeyBindings;
struct Layer;
struct LayerDrafts;
struct LayoutArea;
enum class NavigationMode : std::uint8_t;
struct PanelVisibility;
class RecentSources;
class Scene;
struct ScreenshotOptions;
class Tool;
struct UiState;
class Viewport;

// The individual panels, each defined in its own source file. A panel edits a copy of the document's state and submits
// it as a command.

/// Returns the recent source that the user clicked, if any.
std::optional<std::string> draw_welcome_panel(const RecentSources& recent_sources, const ActionRunner& run_action);

void draw_layer_list(Document& document, CameraController& camera_controller, LayerDrafts& drafts);
void draw_layer_menu(const Layer& layer, Document& document, LayerDrafts& drafts);
void draw_settings_section(std::string_view title, bool is_initially_open, Document& document, const Viewport& viewport,
                           const FrameStatistics& statistics, const ActionRunner& run_action);
void draw_filter_panel(Document& document, Viewport& viewport);
void draw_saved_views(Document& document, CameraController& camera_controller, ScreenshotOptions& screenshot_options,
                      const ActionRunner& run_action);
void draw_toolbar(const Document& document, const UiState& ui_state, NavigationMode mode, LayoutArea& layout_area,
                  const ActionRunner& run_action);
/// Explains `tool`, or `mode` if `tool` is null.
void draw_hint(const UiState& ui_state, const Tool* tool, NavigationMode mode, LayoutArea& layout_area);
void draw_status_bar(const Scene& scene, const UiState& ui_state, LayoutArea& layout_area);
void draw_orientation_gizmo(const Scene& scene, CameraController& camera_controller, const LayoutArea& layout_area);
void draw_message_panel(Document& document, UiState& ui_state, BackgroundWork& background_work,
                        const LayoutArea& layout_area, const ActionRunner& run_action);
void draw_shortcut_panel(PanelVisibility& panels, const KeyBindings& key_bindings);
void draw_screenshot_panel(const Scene& scene, Viewport& viewport, ScreenshotOptions& options, PanelVisibility& panels,
                           const ActionRunner& run_action);

}  // namespace cairn
