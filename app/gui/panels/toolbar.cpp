#include "app/engine/document/document.h"
#include "app/gui/actions/actions.h"
#include "app/gui/panels/panels.h"
#include "app/gui/state/ui_state.h"
#include "app/gui/tools/tool_table.h"
#include "app/gui/widgets/widgets.h"

#include <algorithm>

namespace cairn {
namespace {

constexpr float button_size_em = 2;
constexpr float button_gap_em = 0.125F;
constexpr float group_gap_em = 0.8F;
constexpr float toolbar_padding_em = 0.375F;

struct ToolbarButton {
    const char* action_name;
    Icon icon;
    const char* help_text;
    IconButtonState state = IconButtonState::normal;
    bool starts_group = false;

    float get_gap() const { return from_em(starts_group ? group_gap_em : button_gap_em); }
};

std::vector<ToolbarButton> make_toolbar_buttons(const Document& document, const UiState& ui_state,
                                                NavigationMode mode) {
    using enum IconButtonState;
    const auto get_mode_state = [&](NavigationMode button_mode) { return mode == button_mode ? selected : normal; };
    std::vector<ToolbarButton> buttons{
        {"orbit", Icon::orbit, "A drag rotates the data", get_mode_state(NavigationMode::orbit)},
        {"walk", Icon::walk, "Moves at eye height above the floor", get_mode_state(NavigationMode::walk)},
        {"look-around", Icon::look, "A drag turns the camera where it is", get_mode_state(NavigationMode::look)},
        {"fit", Icon::fit, "Shows all visible layers"},
        {"no-tool", Icon::pointer, "The mouse only moves the camera",
         ui_state.active_tool_name.empty() ? selected : normal, true}};
    for (const ToolDescriptor& descriptor : get_tool_table()) {
        IconButtonState state = normal;
        if (descriptor.is_in_use != nullptr && descriptor.is_in_use(document.get_settings().filter.clip))
            state = highlighted;
        if (ui_state.active_tool_name == descriptor.name) state = active;
        buttons.push_back({descriptor.name, descriptor.icon, descriptor.help_text, state, descriptor.starts_group});
    }
    buttons.push_back({"undo", Icon::undo, "", document.can_undo() ? normal : disabled, true});
    buttons.push_back({"redo", Icon::redo, "", document.can_redo() ? normal : disabled});
    return buttons;
}

const Action& find_action(std::string_view name) {
    return *std::ranges::find(get_action_table(), name, &Action::name);
}

void draw_button_tooltip(const ToolbarButton& button, const Action& action, const KeyBindings& key_bindings) {
    if (!ImGui::IsItemHovered()) return;
    ImGui::SetNextWindowPos({std::min(ImGui::GetItemRectMin().x, ImGui::GetIO().DisplaySize.x - from_em(18)),
                             ImGui::GetItemRectMax().y + from_em(0.6F)});
    ImGui::BeginTooltip();
    const std::string shortcut = key_bindings.get_shortcut(action.shortcut);
    draw_label(action.label, theme::text, Typeface::bold);
    ImGui::SameLine();
    draw_label(shortcut, theme::accent);
    record_text("tooltip", fmt::format("{} {}", action.label, shortcut));
    if (*button.help_text != 0) draw_label(button.help_text, theme::muted);
    ImGui::EndTooltip();
}

void draw_group_separator() {
    const ImVec2 position = ImGui::GetCursorScreenPos();
    const float x = position.x - from_em(group_gap_em / 2);
    ImGui::GetWindowDrawList()->AddRectFilled({x - from_em(0.06F), position.y + from_em(0.4F)},
                                              {x, position.y + from_em(button_size_em - 0.4F)},
                                              pack_color(theme::hovered));
}

std::string get_mode_hint(NavigationMode mode, const KeyBindings& key_bindings) {
    const bool is_walking = mode == NavigationMode::walk;
    return fmt::format("Drag to turn, {} to {}, {} for {}. Double-click to go to a point. Esc exits.",
                       key_bindings.format_horizontal_keys(), is_walking ? "walk" : "fly",
                       key_bindings.format_vertical_keys(), is_walking ? "eye height" : "down and up");
}

}  // namespace

void draw_toolbar(const Document& document, const UiState& ui_state, NavigationMode mode, LayoutArea& layout_area,
                  const ActionRunner& run_action) {
    const std::vector<ToolbarButton> buttons = make_toolbar_buttons(document, ui_state, mode);
    const float padding = from_em(toolbar_padding_em);
    const float button_size = from_em(button_size_em);
    float width = 2 * padding;
    for (const ToolbarButton& button : buttons) width += button.get_gap() + button_size;
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {padding, padding});
    begin_panel("toolbar", layout_area, {0, 0}, width - buttons.front().get_gap(),
                ImGuiWindowFlags_NoBringToFrontOnFocus);
    ImGui::PopStyleVar();
    for (const ToolbarButton& button : buttons) {
        if (&button != buttons.data()) {
            ImGui::SameLine(0, button.get_gap());
            if (ImGui::GetContentRegionAvail().x < button_size - 1) {
                ImGui::NewLine();
            } else if (button.starts_group) {
                draw_group_separator();
            }
        }
        const Action& action = find_action(button.action_name);
        if (draw_icon_button(action.label.c_str(), button.icon, button_size, button.state)) run_action(action.name);
        draw_button_tooltip(button, action, ui_state.key_bindings);
    }
    layout_area.reserve_top();
    ImGui::End();
}

void draw_hint(const UiState& ui_state, const Tool* tool, NavigationMode mode, LayoutArea& layout_area) {
    if (tool == nullptr && mode == NavigationMode::orbit) return;
    const std::string_view mode_action_name = mode == NavigationMode::walk ? "walk" : "look-around";
    const std::string& title =
        find_action(tool != nullptr && !ui_state.active_tool_name.empty() ? ui_state.active_tool_name
                                                                          : mode_action_name)
            .label;
    const std::string hint =
        tool != nullptr ? std::string(tool->get_hint()) : get_mode_hint(mode, ui_state.key_bindings);
    const ImVec2 padding(from_em(0.8F), from_em(0.4F));
    const float width = 2 * padding.x + measure_text_width(title) + measure_text_width(hint) + from_em(0.75F);
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, padding);
    begin_panel("hint", layout_area, {0, 0}, width,
                ImGuiWindowFlags_NoMouseInputs | ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoFocusOnAppearing);
    ImGui::PopStyleVar();
    draw_label(title);
    if (width <= layout_area.get_width()) ImGui::SameLine();
    draw_paragraph(hint, theme::muted);
    layout_area.reserve_top();
    ImGui::End();
}

}  // namespace cairn
