#include "app/gui/panels/panel_layout.h"

#include "app/engine/overlay/overlays.h"
#include "app/gui/actions/project_actions.h"
#include "app/gui/jobs/background_work.h"
#include "app/gui/panels/panels.h"
#include "app/gui/preferences/recent_sources.h"
#include "app/gui/state/ui_state.h"
#include "app/gui/tools/tool.h"
#include "app/gui/widgets/imgui_painter.h"
#include "app/gui/widgets/widgets.h"

#include <algorithm>
#include <array>

namespace cairn {
namespace {

constexpr std::array<std::string_view, 3> first_sections{"Detail", "Color", "Fog"};
constexpr std::string_view last_section = "Engine";

/// Returns all sections of the setting table other than `first_sections` and `last_section`, in the table's order.
std::vector<std::string_view> list_middle_sections() {
    std::vector<std::string_view> titles;
    for (const Setting& setting : get_setting_table()) {
        if (setting.section != last_section && std::ranges::count(first_sections, setting.section) == 0 &&
            std::ranges::count(titles, setting.section) == 0)
            titles.push_back(setting.section);
    }
    return titles;
}

void draw_sidebar(Document& document, Viewport& viewport, UiState& ui_state, LayoutArea& layout_area,
                  const ActionRunner& run_action) {
    const auto draw_section = [&](std::string_view title, bool is_initially_open) {
        draw_settings_section(title, is_initially_open, document, viewport, ui_state.statistics, run_action);
    };
    begin_panel("sidebar", layout_area, {0, 0}, from_em(sidebar_width_em), ImGuiWindowFlags_NoBringToFrontOnFocus);
    draw_layer_list(document, viewport.get_camera_controller(), ui_state.layer_drafts);
    for (const std::string_view title : first_sections) draw_section(title, true);
    draw_filter_panel(document, viewport);
    for (const std::string_view title : list_middle_sections()) draw_section(title, false);
    draw_saved_views(document, viewport.get_camera_controller(), ui_state.screenshot_options, run_action);
    draw_section(last_section, false);
    layout_area.reserve_left();
    ImGui::End();
}

void draw_view_overlays(const WindowContext& context, Tool* tool, const std::optional<glm::dvec2>& pointer_position,
                        const LayoutArea& layout_area) {
    const RenderRequest request = context.viewport.make_request();
    const Markup& markup = context.document.get_markup();
    ImGuiPainter painter(request.pixel_scale);
    const Overlays overlays(request, context.document.get_scene(),
                            request.settings.shows_scale_bar ? context.viewport.build_frame() : Frame{},
                            context.background_work.earthwork_cache.evaluate_measurements(markup.measurements),
                            markup.profile_line);
    overlays.draw(painter, glm::dvec2(layout_area.min_corner.x, layout_area.max_corner.y) / request.pixel_scale);
    if (tool != nullptr) tool->draw_annotations({painter, overlays.projector}, pointer_position);
}

/// The gap between `area` and an edge without a panel is not a margin.
PanelMargins get_panel_margins(const LayoutArea& area) {
    const LayoutArea full_area = LayoutArea::from_viewport();
    return {glm::ivec2(area.min_corner.x - full_area.min_corner.x, full_area.max_corner.y - area.max_corner.y),
            glm::ivec2(full_area.max_corner.x - area.max_corner.x, area.min_corner.y - full_area.min_corner.y)};
}

/// Draws the panels that accompany data, and reports the area that they leave free to the camera controller.
void draw_data_panels(const WindowContext& context, Tool* tool, LayoutArea& layout_area,
                      const ActionRunner& run_action) {
    UiState& ui_state = context.ui_state;
    const Scene& scene = context.document.get_scene();
    CameraController& camera_controller = context.viewport.get_camera_controller();
    if (ui_state.panels.is_sidebar_visible)
        draw_sidebar(context.document, context.viewport, ui_state, layout_area, run_action);
    // In a very narrow window, the sidebar would cover the other panels. The menus have the toolbar's actions.
    const bool shows_bars =
        ui_state.panels.is_sidebar_visible && layout_area.min_corner.x > from_em(sidebar_width_em + 1);
    if (shows_bars) {
        draw_status_bar(scene, ui_state, layout_area);
        draw_toolbar(context.document, ui_state, camera_controller.get_mode(), layout_area, run_action);
    }
    const PanelMargins fixed_margins = get_panel_margins(layout_area);
    LayoutArea free_area = layout_area;
    if (shows_bars) draw_hint(ui_state, tool, camera_controller.get_mode(), layout_area);
    if (tool != nullptr) {
        free_area = layout_area;
        tool->draw_panel(layout_area, run_action);
        // A tool's panel is either at the bottom or at the top right.
        free_area.max_corner.y = layout_area.max_corner.y;
        if (layout_area.top_panel_left != free_area.top_panel_left) free_area.max_corner.x = layout_area.top_panel_left;
    }
    camera_controller.set_panel_margins(fixed_margins, get_panel_margins(free_area));
    if (shows_bars) draw_orientation_gizmo(scene, camera_controller, layout_area);
}

}  // namespace

void draw_panels(const WindowContext& context, Tool* tool, const std::optional<glm::dvec2>& pointer_position,
                 const ActionRunner& run_action) {
    Document& document = context.document;
    UiState& ui_state = context.ui_state;
    CameraController& camera_controller = context.viewport.get_camera_controller();
    LayoutArea layout_area = LayoutArea::from_viewport();
    const auto has_content = [](const Layer& layer) {
        return layer.tree || layer.is_opening() || layer.is_project_layer;
    };
    if (std::ranges::none_of(document.get_scene().get_layers(), has_content)) {
        if (const std::optional<std::string> uri = draw_welcome_panel(context.recent_sources, run_action))
            open_sources({&*uri, 1}, document, camera_controller, ui_state.requests);
        camera_controller.set_panel_margins({}, {});
    } else {
        draw_data_panels(context, tool, layout_area, run_action);
        draw_view_overlays(context, tool, pointer_position, layout_area);
    }
    draw_message_panel(document, ui_state, context.background_work, layout_area, run_action);
    if (ui_state.panels.is_shortcut_panel_visible) draw_shortcut_panel(ui_state.panels, ui_state.key_bindings);
    if (ui_state.panels.is_screenshot_panel_visible) {
        draw_screenshot_panel(context.document.get_scene(), context.viewport, ui_state.screenshot_options,
                              ui_state.panels, run_action);
    }
}

std::string collect_user_text(const WindowContext& context) {
    const Scene& scene = context.document.get_scene();
    const Markup& markup = context.document.get_markup();
    const KeyBindings& key_bindings = context.ui_state.key_bindings;
    std::string text = key_bindings.format_horizontal_keys() + key_bindings.format_vertical_keys() +
                       scene.get_coordinate_system().name;
    for (const Layer& layer : scene.get_layers()) {
        text += layer.uris.front() + layer.get_name();
        if (!layer.diagnostics.empty()) text += layer.diagnostics.front().to_string();
    }
    for (const Tree* tree : scene.get_visible_trees()) {
        for (const Attribute& attribute : tree->get_info().attributes) text += attribute.name;
    }
    for (const std::string& uri : context.recent_sources.get_uris()) text += uri;
    for (const Notification& notification : context.ui_state.notifications.get_notifications())
        text += notification.diagnostic.to_string();
    for (const ExportJob& export_job : context.background_work.export_jobs) text += export_job.title;
    for (const Measurement& measurement : markup.measurements) text += measurement.name + measurement.note;
    for (const NamedView& view : markup.views) text += view.name;
    if (const auto& styles = context.document.get_settings().category_table.styles) {
        for (const auto& [value, style] : *styles) text += style.name;
    }
    return text;
}

}  // namespace cairn
