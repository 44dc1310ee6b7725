#pragma once

#include "app/engine/project/project.h"

#include <variant>

namespace cairn {

// The changes that `Document::execute` applies. A command for a layer that no longer exists has no effect.

struct SetSettings {
    Settings settings;
};

struct SetFilter {
    PointFilter filter;
};

struct SetClip {
    Clip clip;
};

struct SetMarkup {
    Markup markup;
};

/// Adds layers as `Scene::open_layers` does.
struct OpenSources {
    std::vector<std::string> uris;
};

struct CloseLayer {
    std::uint64_t layer_id = 0;
};

struct SetLayerVisibility {
    std::uint64_t layer_id = 0;
    bool is_visible = true;
};

struct SetLayerUpAxis {
    std::uint64_t layer_id = 0;
    std::optional<UpAxis> up_axis;  ///< If unset, the detected axis applies.
};

struct ReopenLayer {
    std::uint64_t layer_id = 0;
    std::vector<std::string> uris;
    ReadOptions read_options;
};

struct CancelLayerOpening {
    std::uint64_t layer_id = 0;
};

struct DismissLayerDiagnostics {
    std::uint64_t layer_id = 0;
};

/// Marks all layers as part of a project, so that they are retained even if opening fails.
struct MarkProjectLayers {};

/// Replaces the layers, the markup and all but the machine-specific settings, and clears the undo history.
struct LoadProject {
    Project project;
};

/// Records the current state as the content of `file_path`, or as the initial state if `file_path` is empty.
struct MarkSaved {
    std::filesystem::path file_path;
};

/// Records that the current state belongs to `file_path`, which may be empty, but differs from its content.
struct MarkUnsaved {
    std::filesystem::path file_path;
};

/// Ends a drag or a text edit. All changes to the markup, the filter and the up axes since the last one become one undo
/// step.
struct FinishEdit {};

struct UndoEdit {};
struct RedoEdit {};

using DocumentCommand =
    std::variant<SetSettings, SetFilter, SetClip, SetMarkup, OpenSources, CloseLayer, SetLayerVisibility,
                 SetLayerUpAxis, ReopenLayer, CancelLayerOpening, DismissLayerDiagnostics, MarkProjectLayers,
                 LoadProject, MarkSaved, MarkUnsaved, FinishEdit, UndoEdit, RedoEdit>;

}  // namespace cairn
