#include "app/engine/document/document.h"

namespace cairn {

struct Document::CommandVisitor {
    Document& document;
    Scene& scene;

    template <typename Value>
    void assign(Value& member, Value value) const {
        if (member == value) return;
        member = std::move(value);
        ++document.revision_;
    }

    void restore_undo_state(const UndoState& state) const {
        assign(document.markup_, state.markup);
        assign(document.settings_.filter, state.filter);
        document.edited_up_axes_ = state.edited_up_axes;
        apply_up_axes();
    }

    void apply_up_axes() const {
        for (const auto& [layer_id, original_up_axis] : document.original_up_axes_) {
            const auto edit = document.edited_up_axes_.find(layer_id);
            scene.set_layer_up_axis(layer_id, edit != document.edited_up_axes_.end() ? edit->second : original_up_axis);
        }
    }

    void set_saved_state(const std::filesystem::path& file_path, std::optional<Project> saved_project) const {
        assign(document.file_path_, file_path.empty() ? file_path : absolute(file_path));
        assign(document.saved_project_, std::move(saved_project));
    }

    void operator()(SetSettings command) const { assign(document.settings_, std::move(command.settings)); }
    void operator()(SetFilter command) const { assign(document.settings_.filter, std::move(command.filter)); }
    void operator()(SetClip command) const { assign(document.settings_.filter.clip, std::move(command.clip)); }
    void operator()(SetMarkup command) const { assign(document.markup_, std::move(command.markup)); }

    void operator()(OpenSources command) const { scene.open_layers(std::move(command.uris)); }
    void operator()(CloseLayer command) const { scene.close_layer(command.layer_id); }
    void operator()(SetLayerVisibility command) const { scene.set_layer_visible(command.layer_id, command.is_visible); }
    void operator()(CancelLayerOpening command) const { scene.cancel_opening(command.layer_id); }
    void operator()(DismissLayerDiagnostics command) const { scene.clear_diagnostics(command.layer_id); }
    void operator()(MarkProjectLayers /*command*/) const { scene.mark_project_layers(); }

    void operator()(SetLayerUpAxis command) const {
        const Layer* layer = scene.find_layer(command.layer_id);
        if (layer == nullptr) return;
        document.original_up_axes_.try_emplace(layer->id, layer->up_axis);
        if (command.up_axis == document.original_up_axes_.at(layer->id)) {
            document.edited_up_axes_.erase(layer->id);
        } else {
            document.edited_up_axes_[layer->id] = command.up_axis;
        }
        apply_up_axes();
    }

    void operator()(ReopenLayer command) const {
        scene.set_layer_uris(command.layer_id, std::move(command.uris));
        scene.set_read_options(command.layer_id, std::move(command.read_options));
        scene.reopen_layer(command.layer_id);
    }

    void operator()(LoadProject command) const {
        Project& project = command.project;
        while (!scene.get_layers().empty()) scene.close_layer(scene.get_layers().front().id);
        scene.open_layers(project.layers, project.coordinate_system);
        copy_machine_settings(document.settings_, project.settings);
        document.settings_ = std::move(project.settings);
        document.markup_ = std::move(project.markup);
        document.original_up_axes_.clear();
        document.edited_up_axes_.clear();
        document.undo_history_ = UndoHistory(document.get_undo_state());
        ++document.revision_;
    }

    void operator()(const MarkSaved& command) const { set_saved_state(command.file_path, document.to_project()); }
    void operator()(const MarkUnsaved& command) const { set_saved_state(command.file_path, std::nullopt); }

    void operator()(FinishEdit /*command*/) const {
        if (document.undo_history_.record_state(document.get_undo_state())) ++document.revision_;
    }

    void operator()(UndoEdit /*command*/) const {
        (*this)(FinishEdit{});
        restore_undo_state(document.undo_history_.undo());
    }

    void operator()(RedoEdit /*command*/) const {
        (*this)(FinishEdit{});
        restore_undo_state(document.undo_history_.redo());
    }
};

Document::Document(Scene& scene, const Project& project)
    : scene_(&scene), settings_(project.settings), markup_(project.markup), undo_history_(get_undo_state()) {
    scene.open_layers(project.layers, project.coordinate_system);
}

void Document::execute(DocumentCommand command) {
    std::visit(CommandVisitor{*this, *scene_}, std::move(command));
}

bool Document::has_unsaved_changes() const {
    if (!saved_project_) return true;
    if (!file_path_.empty()) return to_project() != *saved_project_;
    return markup_ != saved_project_->markup || settings_.filter != saved_project_->settings.filter;
}

Project Document::to_project() const {
    Project project;
    project.layers.assign(scene_->get_layers().begin(), scene_->get_layers().end());
    project.settings = settings_;
    project.markup = markup_;
    copy_machine_settings({}, project.settings);
    if (project.settings.is_budget_automatic) project.settings.point_budget = Settings{}.point_budget;
    return project;
}

}  // namespace cairn
