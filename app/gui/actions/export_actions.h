#pragma once

#include "app/gui/actions/actions.h"
#include "renderer/camera.h"

#include <filesystem>
#include <vector>

namespace cairn {

/// Starts a screenshot of the current view, or a numbered sequence from `cameras`. An empty `output_path` selects the
/// clipboard.
void start_screenshot(const ActionContext& context, std::filesystem::path output_path,
                      std::vector<Camera> cameras = {});

// Each action prompts for an output path and starts writing the file.
void export_points_as(const ActionContext& context);
void export_profile_as(const ActionContext& context);
void save_section_as(const ActionContext& context);
void export_measurements_as(const ActionContext& context);
void save_screenshot_as(const ActionContext& context);
void write_turntable(const ActionContext& context);
void write_fly_through(const ActionContext& context);

}  // namespace cairn
