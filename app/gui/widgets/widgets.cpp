#include "app/gui/widgets/widgets.h"

#include "app/engine/overlay/overlay_painter.h"
#include "app/engine/settings/quantity.h"
#include "octree/core/string_utils.h"

#include <fmt/core.h>
#include <imgui_stdlib.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>

namespace cairn {
namespace {

constexpr float margin_em = 0.75F;
constexpr float min_area_size_em = 7;

ImVec2 get_item_center() {
    return {(ImGui::GetItemRectMin().x + ImGui::GetItemRectMax().x) / 2,
            (ImGui::GetItemRectMin().y + ImGui::GetItemRectMax().y) / 2};
}

}  // namespace

ImVec4 to_imgui_color(std::uint32_t rgb, float alpha) {
    const Color color = make_color(rgb, alpha);
    return {color.r, color.g, color.b, color.a};
}

ImU32 pack_color(std::uint32_t rgb, float alpha) {
    return ImGui::GetColorU32(to_imgui_color(rgb, alpha));
}

ImFont* get_font(Typeface typeface) {
    return ImGui::GetIO().Fonts->Fonts[static_cast<int>(typeface)];
}

float measure_text_width(std::string_view text) {
    return ImGui::CalcTextSize(text.begin(), text.end()).x;
}

float from_em(float length_em) {
    return std::round(ImGui::GetIO().Fonts->Fonts[0]->FontSize * length_em);
}

LayoutArea LayoutArea::from_viewport() {
    const float margin = from_em(margin_em);
    return {{margin, margin}, {ImGui::GetIO().DisplaySize.x - margin, ImGui::GetIO().DisplaySize.y - margin}};
}

void LayoutArea::reserve_left() {
    min_corner.x = std::min(ImGui::GetWindowPos().x + ImGui::GetWindowWidth() + from_em(margin_em),
                            max_corner.x - from_em(min_area_size_em));
}

void LayoutArea::reserve_top() {
    top_panel_left = ImGui::GetWindowPos().x;
    min_corner.y = std::min(ImGui::GetWindowPos().y + ImGui::GetWindowHeight() + from_em(margin_em),
                            max_corner.y - from_em(min_area_size_em));
}

void LayoutArea::reserve_bottom() {
    max_corner.y = std::max(ImGui::GetWindowPos().y - from_em(margin_em), min_corner.y + from_em(min_area_size_em));
}

void begin_panel(const char* id, const LayoutArea& layout_area, const ImVec2& anchor, float width,
                 ImGuiWindowFlags flags) {
    const ImVec2 size(layout_area.get_width(), layout_area.max_corner.y - layout_area.min_corner.y);
    ImGui::SetNextWindowPos(
        {layout_area.min_corner.x + size.x * anchor.x, layout_area.min_corner.y + size.y * anchor.y}, ImGuiCond_Always,
        anchor);
    ImGui::SetNextWindowSizeConstraints({std::min(width, size.x), 0},
                                        {width > 0 ? std::min(width, size.x) : size.x, size.y});
    ImGui::Begin(id, nullptr,
                 flags | ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_AlwaysAutoResize |
                     ImGuiWindowFlags_NoNavFocus);
    record_panel(id);
}

void draw_label(std::string_view text, std::uint32_t color, Typeface typeface) {
    ImGui::PushFont(get_font(typeface));
    ImGui::PushStyleColor(ImGuiCol_Text, to_imgui_color(color));
    ImGui::TextUnformatted(text.begin(), text.end());
    ImGui::PopStyleColor();
    ImGui::PopFont();
}

void draw_paragraph(std::string_view text, std::uint32_t color) {
    ImGui::PushTextWrapPos();
    draw_label(text, color);
    ImGui::PopTextWrapPos();
}

void draw_separator() {
    if (ImGui::GetCursorPosY() > ImGui::GetStyle().WindowPadding.y) ImGui::Separator();
}

float get_half_width() {
    return (ImGui::GetContentRegionAvail().x - ImGui::GetStyle().ItemSpacing.x) / 2;
}

void align_right(float width) {
    ImGui::SameLine(ImGui::GetWindowContentRegionMax().x - width);
}

void draw_right_label(std::string_view text, std::uint32_t color) {
    align_right(measure_text_width(text));
    draw_label(text, color);
}

std::string elide_text(std::string text, float width) {
    if (measure_text_width(text) <= width) return text;
    constexpr std::size_t max_text_bytes = 400;
    text.erase(0, text.size() - std::min(text.size(), max_text_bytes));
    const auto is_utf8_continuation = [](char byte) { return (static_cast<unsigned char>(byte) & 0xc0U) == 0x80U; };
    while (!text.empty() && (is_utf8_continuation(text.front()) || measure_text_width("…" + text) > width))
        text.erase(0, 1);
    return "…" + text;
}

void draw_tooltip(std::string_view text) {
    if (!ImGui::IsItemHovered()) return;
    ImGui::BeginTooltip();
    ImGui::PushTextWrapPos(from_em(22));
    draw_label(text);
    ImGui::PopTextWrapPos();
    ImGui::EndTooltip();
}

bool draw_section_header(std::string_view title, bool is_initially_open, std::string_view status_text) {
    const std::string id(title);
    bool& is_open = *ImGui::GetStateStorage()->GetBoolRef(ImGui::GetID(id.c_str()), is_initially_open);
    draw_separator();
    const ImVec2 cursor_position = ImGui::GetCursorPos();
    if (draw_invisible_button(id.c_str(), {ImGui::GetContentRegionAvail().x, from_em(1.1F)})) is_open = !is_open;

    const ImVec2 center(ImGui::GetItemRectMax().x - from_em(0.5F), get_item_center().y);
    const float half_size = from_em(0.25F);
    const float half_height = is_open ? half_size / 2 : -half_size / 2;
    const std::array<ImVec2, 3> chevron{{{center.x - half_size, center.y + half_height},
                                         {center.x, center.y - half_height},
                                         {center.x + half_size, center.y + half_height}}};
    ImGui::GetWindowDrawList()->AddPolyline(chevron.data(), chevron.size(),
                                            pack_color(ImGui::IsItemHovered() ? theme::text : theme::muted), 0,
                                            from_em(1) / 11);
    ImGui::SetCursorPos(cursor_position);
    draw_label(title, theme::text, Typeface::bold);
    if (!status_text.empty()) {
        ImGui::SameLine();
        draw_label(status_text, theme::accent);
    }
    return is_open;
}

void draw_field_label(std::string_view name, float control_width) {
    ImGui::AlignTextToFramePadding();
    draw_label(name, theme::muted);
    align_right(control_width);
    ImGui::SetNextItemWidth(control_width);
}

bool draw_button(const char* label, const ImVec2& size) {
    const bool is_pressed = ImGui::Button(label, size);
    record_widget(label);
    return is_pressed;
}

bool draw_invisible_button(const char* label, const ImVec2& size) {
    const bool is_pressed = ImGui::InvisibleButton(label, size);
    record_widget(label);
    return is_pressed;
}

bool draw_checkbox(const char* label, bool& is_checked) {
    const bool has_changed = ImGui::Checkbox(label, &is_checked);
    record_widget(label);
    return has_changed;
}

bool draw_selectable(const char* label) {
    const bool is_clicked = ImGui::Selectable(label);
    record_widget(label);
    return is_clicked;
}

bool draw_text_field(const char* label, std::string& text, const char* hint, ImGuiInputTextFlags flags) {
    const bool has_changed = ImGui::InputTextWithHint(label, hint, &text, flags);
    record_widget(label);
    return has_changed;
}

bool is_field_submitted() {
    return ImGui::IsItemDeactivated() && ImGui::IsKeyPressed(ImGui::GetKeyIndex(ImGuiKey_Enter));
}

bool begin_combo(const char* preview) {
    // Recorded in advance, because an open list replaces the last item.
    record_widget("combo", ImGui::GetCursorScreenPos(), {ImGui::CalcItemWidth(), ImGui::GetFrameHeight()});
    return ImGui::BeginCombo("##combo", preview, ImGuiComboFlags_HeightLarge);
}

bool draw_selectable_row(std::string_view text, bool is_selected, float width) {
    const ImVec2 cursor_position = ImGui::GetCursorScreenPos();
    const bool is_clicked = ImGui::Selectable("##row", is_selected, 0, {width, 0});
    record_widget(text);
    const ImVec4 bounds(cursor_position.x, cursor_position.y, ImGui::GetItemRectMax().x, ImGui::GetItemRectMax().y);
    ImGui::GetWindowDrawList()->AddText(nullptr, 0,
                                        {cursor_position.x, (ImGui::GetItemRectMin().y + bounds.w - from_em(1)) / 2},
                                        pack_color(theme::text), text.begin(), text.end(), 0, &bounds);
    return is_clicked;
}

bool draw_number_field(const char* id, double& value, const char* hint, std::optional<double> empty_value) {
    // The uncommitted value is kept in `ImGuiStorage` as two ints, because the storage does not support doubles.
    using DoubleWords = std::array<int, 2>;
    const ImGuiID key = ImGui::GetID(id);
    ImGuiStorage& storage = *ImGui::GetStateStorage();
    std::string text = value == empty_value ? "" : fmt::format("{:.12g}", value);
    if (draw_text_field(id, text, hint, ImGuiInputTextFlags_AutoSelectAll)) {
        std::ranges::replace(text, ',', '.');
        const auto words = std::bit_cast<DoubleWords>(
            (trim_whitespace(text).empty() ? empty_value : parse_quantity(trim_whitespace(text), Unit::factor))
                .value_or(value));
        storage.SetInt(key, words[0]);
        storage.SetInt(key + 1, words[1]);
    }
    if (!ImGui::IsItemDeactivatedAfterEdit()) return false;
    value = std::bit_cast<double>(DoubleWords{storage.GetInt(key), storage.GetInt(key + 1)});
    return true;
}

bool draw_primary_button(const char* text, const ImVec2& size) {
    ImGui::PushStyleColor(ImGuiCol_Button, to_imgui_color(theme::accent, 0.9F));
    ImGui::PushStyleColor(ImGuiCol_ButtonHovered, to_imgui_color(theme::accent));
    ImGui::PushStyleColor(ImGuiCol_ButtonActive, to_imgui_color(theme::accent, 0.8F));
    ImGui::PushStyleColor(ImGuiCol_Text, to_imgui_color(theme::surface));
    ImGui::PushFont(get_font(Typeface::bold));
    const bool is_pressed = draw_button(text, size);
    ImGui::PopFont();
    ImGui::PopStyleColor(4);
    return is_pressed;
}

bool draw_icon_button(const char* name, Icon icon, float size, IconButtonState state) {
    using enum IconButtonState;
    const bool is_pressed = draw_invisible_button(name, {size, size}) && state != disabled;
    const bool is_hovered = ImGui::IsItemHovered() && state != disabled;
    ImU32 background_color = pack_color(theme::hovered, is_hovered ? 1 : 0);
    ImU32 icon_color = pack_color(theme::text, state == disabled ? 0.25F : 0.85F);
    if (state == highlighted || state == selected) icon_color = pack_color(theme::accent);
    if (state == selected) background_color = pack_color(theme::accent, is_hovered ? 0.28F : 0.18F);
    if (state == active) {
        background_color = pack_color(theme::accent, is_hovered ? 1 : 0.9F);
        icon_color = pack_color(theme::surface);
    }
    ImDrawList* draw_list = ImGui::GetWindowDrawList();
    const ImVec2 corner = ImGui::GetItemRectMin();
    draw_list->AddRectFilled(corner, ImGui::GetItemRectMax(), background_color, ImGui::GetStyle().FrameRounding);
    const ImFont& font = *get_font(Typeface::icon);
    const float padding = (size - font.FontSize) / 2;
    font.RenderChar(draw_list, font.FontSize, {corner.x + padding, corner.y + padding}, icon_color,
                    icon_code_points[static_cast<std::size_t>(icon)]);
    return is_pressed;
}

bool draw_close_button(float height) {
    align_right(from_em(1));
    const bool is_pressed = draw_invisible_button("close", {from_em(1), height});
    const ImVec2 center = get_item_center();
    const ImU32 color = pack_color(ImGui::IsItemHovered() ? theme::text : theme::muted);
    for (const float half_size : {from_em(0.25F), -from_em(0.25F)}) {
        ImGui::GetWindowDrawList()->AddLine({center.x - half_size, center.y - from_em(0.25F)},
                                            {center.x + half_size, center.y + from_em(0.25F)}, color, from_em(1) / 12);
    }
    return is_pressed;
}

bool draw_menu_button(float height) {
    align_right(from_em(2.4F));
    const bool is_pressed = draw_invisible_button("menu", {from_em(1.1F), height});
    const ImVec2 center = get_item_center();
    const ImU32 color = pack_color(ImGui::IsItemHovered() ? theme::text : theme::muted);
    for (const float offset : {-from_em(0.3F), 0.0F, from_em(0.3F)})
        ImGui::GetWindowDrawList()->AddCircleFilled({center.x + offset, center.y}, from_em(0.09F), color);
    return is_pressed;
}

bool draw_chip(std::string_view text, bool is_selected) {
    const bool is_pressed =
        draw_invisible_button(std::string(text).c_str(), {measure_text_width(text) + from_em(0.9F), from_em(1)});
    const ImVec2 top_left = ImGui::GetItemRectMin();
    const ImU32 idle_color = pack_color(ImGui::IsItemHovered() ? theme::hovered : theme::control);
    ImDrawList& draw_list = *ImGui::GetWindowDrawList();
    draw_list.AddRectFilled({top_left.x, top_left.y - from_em(0.06F)},
                            {ImGui::GetItemRectMax().x, top_left.y + from_em(1.12F)},
                            is_selected ? pack_color(theme::accent, 0.2F) : idle_color, from_em(0.6F));
    draw_list.AddText({top_left.x + from_em(0.45F), top_left.y}, pack_color(is_selected ? theme::accent : theme::muted),
                      text.begin(), text.end());
    return is_pressed;
}

bool draw_log_slider(double& value, const Interval& range, bool is_dimmed) {
    draw_invisible_button("slider", {ImGui::GetContentRegionAvail().x, from_em(1)});
    const float knob_radius = from_em(0.4F);
    const float track_left = ImGui::GetItemRectMin().x + knob_radius;
    const float track_length = ImGui::GetItemRectSize().x - 2 * knob_radius;
    // The last move event of a fast drag arrives in the same frame as the button release.
    const bool is_dragging = ImGui::IsItemActive() || ImGui::IsItemDeactivated();
    if (is_dragging) {
        const double fraction = std::clamp((ImGui::GetIO().MousePos.x - track_left) / track_length, 0.0F, 1.0F);
        const double exact_value = range.low * std::pow(range.high / range.low, fraction);
        const double rounding_step = std::pow(10, std::floor(std::log10(exact_value)) - 1);
        value = std::clamp(std::round(exact_value / rounding_step) * rounding_step, range.low, range.high);
    }

    const double fraction = std::clamp(std::log(value / range.low) / std::log(range.high / range.low), 0.0, 1.0);
    const ImVec2 knob_center(track_left + track_length * static_cast<float>(fraction), get_item_center().y);
    const float half_thickness = from_em(0.125F);
    ImDrawList& draw_list = *ImGui::GetWindowDrawList();
    draw_list.AddRectFilled({track_left - knob_radius, knob_center.y - half_thickness},
                            {track_left + track_length + knob_radius, knob_center.y + half_thickness},
                            pack_color(theme::hovered), half_thickness);
    draw_list.AddRectFilled({track_left - knob_radius, knob_center.y - half_thickness},
                            {knob_center.x, knob_center.y + half_thickness},
                            pack_color(theme::accent, is_dimmed ? 0.4F : 1), half_thickness);
    draw_list.AddCircleFilled(knob_center, knob_radius,
                              pack_color(is_dimmed && !ImGui::IsItemHovered() ? theme::muted : theme::text));
    return is_dragging;
}

void draw_progress_bar(double progress, float width) {
    ImGui::Dummy({width, ImGui::GetFrameHeight()});
    const float half_thickness = from_em(0.2F);
    const ImVec2 top_left(ImGui::GetItemRectMin().x, get_item_center().y - half_thickness);
    ImDrawList& draw_list = *ImGui::GetWindowDrawList();
    draw_list.AddRectFilled(top_left, {top_left.x + width, top_left.y + 2 * half_thickness}, pack_color(theme::hovered),
                            half_thickness);
    draw_list.AddRectFilled(top_left,
                            {top_left.x + width * static_cast<float>(progress), top_left.y + 2 * half_thickness},
                            pack_color(theme::accent), half_thickness);
}

void draw_spinner() {
    ImGui::Dummy({from_em(1), from_em(1)});
    const auto start_angle = static_cast<float>(std::fmod(ImGui::GetTime() * 5, 2 * std::numbers::pi));
    ImGui::GetWindowDrawList()->PathArcTo(get_item_center(), from_em(0.4F), start_angle, start_angle + 4.4F);
    ImGui::GetWindowDrawList()->PathStroke(pack_color(theme::accent), 0, from_em(0.125F));
}

std::string elide_text_end(std::string_view text, float width) {
    if (measure_text_width(text) <= width) return std::string(text);
    const char* end = text.begin();
    ImGui::GetFont()->CalcTextSizeA(ImGui::GetFontSize(), width - measure_text_width("…"), 0, text.begin(), text.end(),
                                    &end);
    return std::string(text.begin(), end) + "…";
}

}  // namespace cairn
