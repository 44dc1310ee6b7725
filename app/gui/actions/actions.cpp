#include "app/gui/actions/actions.h"

#include "app/engine/document/document.h"
#include "app/gui/actions/color_actions.h"
#include "app/gui/actions/dialogs.h"
#include "app/gui/actions/export_actions.h"
#include "app/gui/actions/project_actions.h"
#include "app/gui/jobs/background_work.h"
#include "app/gui/preferences/settings_store.h"
#include "app/gui/state/ui_state.h"
#include "app/gui/state/viewport.h"
#include "app/gui/tools/tool_table.h"
#include "loaders/formats/registry/input_formats.h"
#include "loaders/io/file_system.h"

#include <QWidget>

namespace cairn {
namespace {

using Context = const ActionContext&;

void set_setting(Document& document, bool Settings::* member, bool value) {
    Settings settings = document.get_settings();
    settings.*member = value;
    document.execute(SetSettings{std::move(settings)});
}

void fit_view(Context context) {
    CameraController& camera_controller = context.viewport.get_camera_controller();
    camera_controller.fit_to_points(context.document.get_scene().get_focus_points(),
                                    camera_controller.get_camera().orientation);
}

void set_named_view(Context context, std::string_view view_name) {
    context.viewport.get_camera_controller().turn_to(*Orientation::from_name(view_name));
}

Action make_mode_action(const char* name, const char* label, const char* shortcut, NavigationMode mode) {
    const auto select_mode = [mode](Context context) {
        if (mode != NavigationMode::orbit) set_setting(context.document, &Settings::is_orthographic, false);
        context.viewport.get_camera_controller().set_mode(mode, context.document.get_scene());
    };
    const auto is_selected = [mode](Context context) {
        return context.viewport.get_camera_controller().get_mode() == mode;
    };
    return {name, "View", label, shortcut, select_mode, is_selected};
}

void toggle_statistics(Context context) {
    bool& is_visible = context.ui_state.panels.are_statistics_visible;
    is_visible = !is_visible;
    store_statistics_visibility(is_visible);
}

void set_plan_view(Context context) {
    Camera camera = context.viewport.get_camera_controller().get_camera();
    camera.orientation = *Orientation::from_name("top");
    context.viewport.get_camera_controller().animate_to_camera(camera);
    set_setting(context.document, &Settings::is_orthographic, true);
}

Action make_setting_toggle(const char* name, const char* label, const char* shortcut, bool Settings::* member,
                           bool starts_group = false) {
    const auto is_enabled = [member](Context context) { return context.document.get_settings().*member; };
    const auto toggle_setting = [member, is_enabled](Context context) {
        set_setting(context.document, member, !is_enabled(context));
    };
    return {name, "View", label, shortcut, toggle_setting, is_enabled, starts_group};
}

void toggle_flag(bool& flag) {
    flag = !flag;
}

void open_uris(Context context, std::span<const std::string> uris) {
    open_sources(uris, context.document, context.viewport.get_camera_controller(), context.ui_state.requests);
}

std::vector<Action> make_open_actions() {
    std::vector<Action> actions{
        {"open-file", "File", "Open File…", "Ctrl+O",
         [](Context context) { open_uris(context, prompt_open_files(context.window)); }},
        {"open-directory", "File", "Open Directory…", "Ctrl+Shift+O",
         [](Context context) { open_uris(context, prompt_open_directory(context.window)); }},
        {"open-url", "File", "Open URL…", "Ctrl+L",
         [](Context context) { open_uris(context, prompt_open_url(context.window)); }},
    };
    for (const Demo& demo : list_demos()) {
        const std::string uri(demo.uri);
        actions.push_back({uri, "File", fmt::format("Open the {}", demo.title), "",
                           [uri](Context context) { open_uris(context, {&uri, 1}); }});
    }
    return actions;
}

std::vector<Action> make_file_actions() {
    return {
        {"open-project", nullptr, "", "", open_pending_project},
        {"locate", nullptr, "", "", locate_layer},
        {"recover", nullptr, "", "", recover_autosave},
        {"close-all", "File", "Close All", "Ctrl+W", close_all_layers},
        {"save", "File", "Save Project", "Ctrl+S", save_project, nullptr, true},
        {"save-as", "File", "Save Project As…", "Ctrl+Shift+S", save_project_as},
        {"export-points", "File", "Export Points…", "Ctrl+E", export_points_as, nullptr, true},
        {"export-profile", "File", "Export Profile…", "", export_profile_as},
        {"save-section", nullptr, "", "", save_section_as},
        {"export-measurements", "File", "Export Measurements…", "", export_measurements_as},
        {"save-screenshot", "File", "Save Screenshot", "F12",
         [](Context context) { start_screenshot(context, make_unique_screenshot_path()); }, nullptr, true},
        {"copy-screenshot", "File", "Copy Screenshot", "Ctrl+C",
         [](Context context) { start_screenshot(context, {}); }},
        {"export-screenshot", "File", "Export Screenshot…", "Shift+F12",
         [](Context context) { toggle_flag(context.ui_state.panels.is_screenshot_panel_visible); }},
        {"save-screenshot-as", nullptr, "Save As…", "", save_screenshot_as},
        {"turntable", "File", "Write a Turntable…", "", write_turntable},
        {"fly-through", "File", "Write a Fly-through…", "", write_fly_through},
        {"cache", "File", "Cache…", "",
         [](Context context) {
             const Scene& scene = context.document.get_scene();
             show_cache_dialog(context.window, scene.get_options().cache, scene.get_file_system().get_remote_cache(),
                               context.background_work.executor);
         },
         nullptr, true},
        {"quit", "File", "Quit", "Ctrl+Q", [](Context context) { context.window.close(); }, nullptr, true},
    };
}

std::vector<Action> make_tool_actions() {
    std::vector<Action> actions{
        {"undo", "Tools", "Undo", "Ctrl+Z", [](Context context) { context.document.execute(UndoEdit{}); }},
        {"redo", "Tools", "Redo", "Ctrl+Shift+Z", [](Context context) { context.document.execute(RedoEdit{}); }},
        {"no-tool", "Tools", "No Tool", "Esc", [](Context context) { context.ui_state.active_tool_name = {}; },
         [](Context context) { return context.ui_state.active_tool_name.empty(); }, true},
    };
    for (const ToolDescriptor& descriptor : get_tool_table()) {
        actions.push_back(
            {descriptor.name, "Tools", descriptor.label, descriptor.shortcut,
             [&descriptor](Context context) { context.ui_state.active_tool_name = descriptor.name; },
             [&descriptor](Context context) { return context.ui_state.active_tool_name == descriptor.name; },
             descriptor.starts_group});
    }
    return actions;
}

std::vector<Action> make_view_actions() {
    return {
        make_mode_action("orbit", "Orbit", "J", NavigationMode::orbit),
        make_mode_action("walk", "Walk", "K", NavigationMode::walk),
        make_mode_action("look-around", "Look Around", "L", NavigationMode::look),
        {"fit", "View", "Fit to View", "Enter", fit_view, nullptr, true},
        {"front", "View", "Front", "1", [](Context context) { set_named_view(context, "front"); }},
        {"side", "View", "Side", "3", [](Context context) { set_named_view(context, "side"); }},
        {"top", "View", "Top", "7", [](Context context) { set_named_view(context, "top"); }},
        {"load-categories", nullptr, "", "", load_category_table},
        {"plan", nullptr, "", "", set_plan_view},
        make_setting_toggle("orthographic", "Orthographic", "5", &Settings::is_orthographic, true),
        make_setting_toggle("node-boxes", "Node Boxes", "B", &Settings::shows_node_boxes),
        make_setting_toggle("tile-boxes", "Voxel Tiles", "T", &Settings::shows_tile_boxes),
        {"panels", "View", "Panels", "P",
         [](Context context) { toggle_flag(context.ui_state.panels.is_sidebar_visible); },
         [](Context context) { return context.ui_state.panels.is_sidebar_visible; }},
        {"statistics", "View", "Engine Statistics", "F3", toggle_statistics,
         [](Context context) { return context.ui_state.panels.are_statistics_visible; }},
        {"full-screen", "View", "Full Screen", "F11",
         [](Context context) { context.window.setWindowState(context.window.windowState() ^ Qt::WindowFullScreen); }},
        {"reset-settings", "View", "Reset Settings", "",
         [](Context context) {
             context.settings_store.reset_settings(context.document);
             context.ui_state.panels.are_statistics_visible = load_statistics_visibility();
             context.viewport.reset_automatic_budget();
         },
         nullptr, true},
    };
}

std::vector<Action> make_help_actions() {
    return {
        {"keys", "Help", "Mouse and Keys", "H",
         [](Context context) { toggle_flag(context.ui_state.panels.is_shortcut_panel_visible); }},
    };
}

}  // namespace

std::span<const Action> get_action_table() {
    static const std::vector<Action> actions = [] {
        std::vector<Action> all_actions;
        for (const auto make_actions :
             {make_open_actions, make_file_actions, make_view_actions, make_tool_actions, make_help_actions})
            std::ranges::move(make_actions(), std::back_inserter(all_actions));
        return all_actions;
    }();
    return actions;
}

}  // namespace cairn
