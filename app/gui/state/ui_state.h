#pragma once

#include "app/gui/state/cursor_probe.h"
#include "app/gui/state/key_bindings.h"
#include "app/gui/state/notification_list.h"
#include "app/gui/state/screenshot_options.h"
#include "octree/points/up_axis.h"
#include "renderer/tiled_image_renderer.h"

#include <filesystem>
#include <map>

namespace cairn {

/// Measurements of the last rasterized frame.
struct FrameStatistics {
    std::uint64_t point_count = 0;
    std::size_t node_count = 0;
    double frame_ms = 0;
    std::string_view rasterizer_name;
    double max_point_budget = 0;
};

struct PanelVisibility {
    bool is_sidebar_visible = true;
    bool is_shortcut_panel_visible = false;
    bool is_screenshot_panel_visible = false;
    bool are_statistics_visible = false;  ///< Stored between sessions.
};

/// The arguments of work that is deferred until after a frame.
struct PendingRequests {
    std::string project_path;  ///< For the action "open-project".
    std::uint64_t layer_id_to_locate = 0;
    std::optional<std::uint64_t> first_new_layer_id;  ///< For `check_new_layers`.
    std::filesystem::path section_output_path;        ///< `UiState::section_region` is saved there.
};

/// Read options that the user has typed but not yet applied, by layer ID.
struct LayerDrafts {
    std::map<std::uint64_t, double> voxel_sizes;
    std::map<std::uint64_t, std::string> columns;
};

/// The state of a window's panels. None of it is saved in a project.
struct UiState {
    std::string_view active_tool_name;  ///< Empty if no tool is active.
    PanelVisibility panels;
    NotificationList notifications;
    PendingRequests requests;
    LayerDrafts layer_drafts;
    std::map<std::uint64_t, UpAxis> layer_up_axes;  ///< By layer ID, at the last call of `check_rotated_layers`.
    ScreenshotOptions screenshot_options;
    FrameStatistics statistics;
    CursorProbe cursor_probe;
    KeyBindings key_bindings;
    Region section_region;  ///< Where the profile tool last drew its section, with a top-left origin.
};

}  // namespace cairn
