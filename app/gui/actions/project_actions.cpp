#include "app/gui/actions/project_actions.h"

#include "app/engine/project/project_file.h"
#include "app/gui/actions/dialogs.h"
#include "app/gui/jobs/background_work.h"
#include "app/gui/preferences/recent_sources.h"
#include "app/gui/preferences/settings_store.h"
#include "app/gui/state/ui_state.h"
#include "loaders/io/file_system.h"

#include <QMessageBox>

namespace cairn {
namespace {

bool save_project_file(const ActionContext& context, const std::filesystem::path& path) try {
    const Project project = context.viewport.make_project();
    write_project(project, path);
    context.document.execute(MarkSaved{path});
    context.document.execute(MarkProjectLayers{});
    context.background_work.autosave_manager.discard_autosave();
    context.recent_sources.add(path);
    const bool has_credentials = std::ranges::any_of(
        project.get_all_uris(), [](const std::string& uri) { return uri != redact_credentials(uri); });
    context.ui_state.notifications.add(make_status_message(fmt::format(
        "Saved {}{}", path.string(), has_credentials ? ", without the passwords and query strings of its URLs" : "")));
    return true;
} catch (const std::exception& error) {
    context.ui_state.notifications.add(to_diagnostic(error).with_context("cannot save the project"));
    return false;
}

void load_project(const ActionContext& context, const Project& project) {
    context.document.execute(LoadProject{project});
    context.viewport.reset_viewpoint(project.viewpoint);
    context.settings_store = SettingsStore(context.document);
    context.ui_state.active_tool_name = {};
    context.ui_state.requests.first_new_layer_id.reset();
    context.ui_state.layer_up_axes.clear();
    context.background_work.screenshot_job.reset();
    context.background_work.autosave_manager.discard_autosave();
}

}  // namespace

void open_sources(std::span<const std::string> uris, Document& document, CameraController& camera_controller,
                  PendingRequests& requests) {
    if (const auto project_uri = std::ranges::find_if(uris, is_project_file); project_uri != uris.end()) {
        requests.project_path = *project_uri;
    } else if (!uris.empty()) {
        const Scene& scene = document.get_scene();
        const bool shows_data = !scene.get_focus_points().empty();
        const bool awaits_data = std::ranges::count(scene.get_layers(), LayerState::opening, &Layer::state) > 0;
        document.execute(OpenSources{{uris.begin(), uris.end()}});
        const std::uint64_t first_layer_id = scene.get_layers().back().id;
        if (shows_data) camera_controller.cancel_automatic_motion();
        if (shows_data || awaits_data) {
            requests.first_new_layer_id = requests.first_new_layer_id.value_or(first_layer_id);
        } else {
            camera_controller.frame_layers(first_layer_id);
        }
    }
}

bool save_project(const ActionContext& context) {
    const std::filesystem::path path = context.document.get_file_path();
    return path.empty() ? save_project_as(context) : save_project_file(context, path);
}

bool save_project_as(const ActionContext& context) {
    const std::filesystem::path path =
        prompt_save_path(context.window, "Save Project", suggest_output_path(context.document, project_extension),
                         std::array{project_extension});
    return !path.empty() && save_project_file(context, path);
}

bool confirm_discard_changes(const ActionContext& context) {
    if (context.background_work.screenshot_job &&
        !confirm_action(context.window, "Images are still being written.", "&Stop Writing Them"))
        return false;
    if (!context.document.has_unsaved_changes()) return true;
    const auto answer =
        QMessageBox::warning(&context.window, "Unsaved Changes", "Save the changes as a project first?",
                             QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, QMessageBox::Save);
    return answer == QMessageBox::Discard || (answer == QMessageBox::Save && save_project(context));
}

void open_pending_project(const ActionContext& context) {
    const std::string path = std::exchange(context.ui_state.requests.project_path, {});
    if (path.empty() || !confirm_discard_changes(context)) return;
    load_project(context, read_project(path));
    context.document.execute(MarkSaved{path});
    context.recent_sources.add(path);
}

void recover_autosave(const ActionContext& context) {
    AutosaveManager& autosave_manager = context.background_work.autosave_manager;
    if (autosave_manager.get_orphan() == nullptr || !confirm_discard_changes(context)) return;
    load_project(context, autosave_manager.get_orphan()->read());
    context.document.execute(MarkUnsaved{autosave_manager.get_orphan()->read_project_path()});
    autosave_manager.adopt_orphan();
}

void close_all_layers(const ActionContext& context) {
    if (!confirm_discard_changes(context)) return;
    Project empty_project;
    empty_project.settings = context.viewport.make_request().settings;
    empty_project.settings.filter = {};
    empty_project.settings.color_range = {};
    load_project(context, empty_project);
    context.document.execute(MarkSaved{});
}

void locate_layer(const ActionContext& context) {
    const Layer* layer = context.document.get_scene().find_layer(context.ui_state.requests.layer_id_to_locate);
    if (layer == nullptr) return;
    // Copied, because the layer may be closed while the dialog is open.
    ReopenLayer command{layer->id, layer->uris, layer->read_options};
    const std::map<std::uint64_t, std::string>& typed_columns = context.ui_state.layer_drafts.columns;
    if (typed_columns.contains(layer->id)) command.read_options.columns = typed_columns.at(layer->id);
    const std::string previous_uri = command.uris.front();
    const auto prompt_local_path =
        std::filesystem::path(previous_uri).has_extension() ? prompt_open_files : prompt_open_directory;
    command.uris = (Url::is_url(previous_uri) ? prompt_open_url : prompt_local_path)(context.window);
    if (!command.uris.empty()) context.document.execute(std::move(command));
}

std::filesystem::path suggest_output_path(const Document& document, std::string_view suffix) {
    std::filesystem::path path = document.get_file_path();
    if (path.empty()) {
        const auto& layers = document.get_scene().get_layers();
        path = layers.empty() ? "project" : std::filesystem::path(layers.front().get_name()).filename();
    }
    return absolute(path.parent_path() / (path.stem().string() + std::string(suffix)));
}

}  // namespace cairn
