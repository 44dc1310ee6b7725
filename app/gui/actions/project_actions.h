#pragma once

#include "app/gui/actions/actions.h"

#include <filesystem>

namespace cairn {

class CameraController;
struct PendingRequests;

/// Adds layers for `uris`, and frames them if there is no other data. A project file is only stored in `requests`,
/// because opening it may discard unsaved changes.
void open_sources(std::span<const std::string> uris, Document& document, CameraController& camera_controller,
                  PendingRequests& requests);

/// Both save functions return false if the user cancels or saving fails.
bool save_project(const ActionContext& context);
bool save_project_as(const ActionContext& context);

/// Prompts to save unsaved changes. Returns false if the user cancels.
bool confirm_discard_changes(const ActionContext& context);

// Each action calls `confirm_discard_changes` first.
void open_pending_project(const ActionContext& context);
void recover_autosave(const ActionContext& context);
void close_all_layers(const ActionContext& context);

/// Prompts for the new location of a missing layer and reopens the layer from there.
void locate_layer(const ActionContext& context);

/// Returns the project path with `suffix` in place of its extension. Without a project path, uses the first layer's
/// name in the working directory.
std::filesystem::path suggest_output_path(const Document& document, std::string_view suffix);

}  // namespace cairn
