#pragma once

#include "app/engine/document/commands.h"
#include "app/engine/document/undo_history.h"

#include <filesystem>
#include <optional>

namespace cairn {

/// What a project saves, except for the camera: layers, settings and markup. Changes only through `execute`, and as
/// the scene loads. Not thread-safe.
class Document {
public:
    /// Starts opening the layers of `project` in `scene`, which must outlive the document. The document is unsaved
    /// until the first `MarkSaved`.
    Document(Scene& scene, const Project& project);
    Document(const Document&) = delete;
    Document& operator=(const Document&) = delete;

    void execute(DocumentCommand command);

    /// Increases whenever the layer entries, settings, markup, undo history or saved state change, and whenever a load
    /// changes the image. A command that sets the current value leaves it unchanged.
    std::uint64_t get_revision() const { return revision_ + scene_->get_revision(); }

    const Scene& get_scene() const { return *scene_; }
    const Settings& get_settings() const { return settings_; }
    const Markup& get_markup() const { return markup_; }
    bool can_undo() const { return undo_history_.can_undo(); }
    bool can_redo() const { return undo_history_.can_redo(); }

    /// Returns the absolute path of the project file, or an empty path if there is none.
    const std::filesystem::path& get_file_path() const { return file_path_; }

    /// Without a project file, only changes to the markup and the filter count.
    bool has_unsaved_changes() const;

    /// Returns the layers, settings and markup, without machine-specific settings. The other members have their
    /// default values.
    Project to_project() const;

private:
    struct CommandVisitor;

    UndoState get_undo_state() const { return {markup_, settings_.filter, edited_up_axes_}; }

    Scene* scene_;
    Settings settings_;
    Markup markup_;
    LayerUpAxes original_up_axes_;  ///< Of the layers whose up axis has ever been edited.
    LayerUpAxes edited_up_axes_;
    UndoHistory undo_history_;
    std::filesystem::path file_path_;
    std::optional<Project> saved_project_;
    std::uint64_t revision_ = 0;
};

}  // namespace cairn
