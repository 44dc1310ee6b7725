#pragma once

#include "app/engine/project/project.h"

#include <filesystem>

namespace cairn {

struct WindowOptions {
    Project project;
    std::filesystem::path project_path{};  ///< The file that `project` was read from, or empty.
    bool is_project_modified = false;      ///< True if `project` differs from the content of `project_path`.
    std::vector<std::string> sources{};    ///< Opened in addition to the layers of `project`.
    LoadOptions load_options{};
    bool records_frame_times = false;
};

/// Returns the window's defaults, overridden by the settings stored in earlier sessions.
Settings load_window_settings();

/// Shows the window until the user closes it, and throws if rendering fails. If `records_frame_times` is set, returns
/// the intervals in milliseconds between the frames of camera animations. Modifies environment variables, so it must
/// be called before any other thread starts.
std::vector<double> run_window(const WindowOptions& options, FileSystem& file_system);

}  // namespace cairn
