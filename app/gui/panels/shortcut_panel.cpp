#include "app/gui/actions/actions.h"
#include "app/gui/panels/panels.h"
#include "app/gui/state/ui_state.h"
#include "app/gui/widgets/widgets.h"

namespace cairn {
namespace {

void draw_shortcut_row(std::string_view description, std::string_view shortcut) {
    draw_label(description, theme::muted);
    ImGui::SameLine();
    ImGui::SetCursorPosX(ImGui::GetCursorPosX() + ImGui::GetContentRegionAvail().x - measure_text_width(shortcut));
    draw_label(shortcut);
    record_text(description, shortcut);
}

void draw_navigation_shortcuts(const KeyBindings& key_bindings) {
    draw_shortcut_row("Orbit or turn", "Left drag");
    draw_shortcut_row("Pan", "Right or middle drag");
    draw_shortcut_row("Zoom or step", "Wheel");
    draw_shortcut_row("Go to a point", "Double click");
    draw_shortcut_row("Fly or walk", key_bindings.format_horizontal_keys());
    draw_shortcut_row("Down, up", key_bindings.format_vertical_keys());
    draw_shortcut_row("Faster", "Shift");
    ImGui::Dummy({0, from_em(0.5F)});
}

void draw_menu_shortcuts(std::string_view menu, const KeyBindings& key_bindings) {
    for (const Action& action : get_action_table()) {
        if (*action.shortcut != 0 && action.menu == menu)
            draw_shortcut_row(action.label, key_bindings.get_shortcut(action.shortcut));
    }
    ImGui::Dummy({0, from_em(0.5F)});
}

}  // namespace

void draw_shortcut_panel(PanelVisibility& panels, const KeyBindings& key_bindings) {
    begin_panel("keys", LayoutArea::from_viewport(), {0.5F, 0.5F}, from_em(38));
    draw_label("Mouse and keys", theme::text, Typeface::bold);
    if (draw_close_button(from_em(1))) panels.is_shortcut_panel_visible = false;
    ImGui::PushStyleVar(ImGuiStyleVar_CellPadding, {from_em(1), 0});
    if (ImGui::BeginTable("columns", 2, ImGuiTableFlags_SizingStretchSame)) {
        ImGui::TableNextColumn();
        draw_navigation_shortcuts(key_bindings);
        for (const char* menu : {"View", "Help"}) draw_menu_shortcuts(menu, key_bindings);
        ImGui::TableNextColumn();
        for (const char* menu : {"File", "Tools"}) draw_menu_shortcuts(menu, key_bindings);
        ImGui::EndTable();
    }
    ImGui::PopStyleVar();
    ImGui::End();
}

}  // namespace cairn
