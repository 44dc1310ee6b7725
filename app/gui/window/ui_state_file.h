#pragma once

#include "app/gui/widgets/ui_recording.h"
#include "renderer/camera.h"

#include <QRect>

#include <cstdint>
#include <filesystem>
#include <optional>

namespace cairn {

/// The state of a window after a frame, for tests that drive it through simulated input.
struct UiStateReport {
    std::uint64_t frame_count = 0;
    /// The presses of the marker key, Pause, for which all preceding input has been handled and drawn.
    std::uint64_t marker_count = 0;
    bool is_idle = false;  ///< No load, job, animation, refinement or further frame is pending.
    std::string active_tool_name;
    std::string title;
    Camera camera;
    QRect view_rectangle;  ///< In device pixels of the main window.
    UiRecording recording;
};

/// Returns the value of CAIRN_UI_STATE_FILE, if set.
std::optional<std::filesystem::path> get_ui_state_file_path();

/// Atomically replaces `path` with `report` as JSON. Throws on failure.
void write_ui_state_file(const UiStateReport& report, const std::filesystem::path& path);

}  // namespace cairn
