#include "app/gui/widgets/theme.h"

#include "app/gui/widgets/icons.h"
#include "app/gui/widgets/widgets.h"
#include "resources/embedded.h"

#include <array>
#include <cmath>

namespace cairn {
namespace {

/// Unicode ranges: Latin with diacritics, Greek, Cyrillic and punctuation.
constexpr std::array<ImWchar, 7> text_glyph_ranges{0x20, 0x17f, 0x386, 0x45f, 0x2010, 0x2026, 0};
constexpr std::array<ImWchar, 3> title_glyph_ranges{0x20, 0x7e, 0};
constexpr auto icon_glyph_ranges = [] {
    std::array<ImWchar, 2 * icon_code_points.size() + 1> ranges{};
    for (std::size_t index = 0; index + 1 < ranges.size(); ++index) ranges[index] = icon_code_points[index / 2];
    return ranges;
}();

void add_font(std::string_view file_name, float size_pixels, const ImWchar* glyph_ranges) {
    const std::string_view font_data = get_embedded_file(file_name);
    ImFontConfig config;
    config.FontDataOwnedByAtlas = false;
    config.OversampleH = 2;
    // NOLINTNEXTLINE(*-const-cast): ImGui only reads data that it does not own.
    ImGui::GetIO().Fonts->AddFontFromMemoryTTF(const_cast<char*>(font_data.data()), static_cast<int>(font_data.size()),
                                               std::round(size_pixels), &config, glyph_ranges);
}

void set_colors(ImGuiStyle& style) {
    const auto set_color = [&](const ImVec4& color, std::initializer_list<ImGuiCol> color_ids) {
        for (const ImGuiCol color_id : color_ids) style.Colors[color_id] = color;
    };
    set_color(to_imgui_color(theme::text), {ImGuiCol_Text});
    set_color(to_imgui_color(theme::muted), {ImGuiCol_TextDisabled, ImGuiCol_ScrollbarGrabActive});
    set_color(to_imgui_color(theme::surface), {ImGuiCol_WindowBg, ImGuiCol_PopupBg});
    set_color(to_imgui_color(theme::control),
              {ImGuiCol_FrameBg, ImGuiCol_Button, ImGuiCol_Header, ImGuiCol_Border, ImGuiCol_Separator});
    set_color(to_imgui_color(theme::hovered),
              {ImGuiCol_FrameBgHovered, ImGuiCol_FrameBgActive, ImGuiCol_ButtonHovered, ImGuiCol_ButtonActive,
               ImGuiCol_HeaderHovered, ImGuiCol_HeaderActive, ImGuiCol_ScrollbarGrab, ImGuiCol_ScrollbarGrabHovered});
    set_color(to_imgui_color(theme::accent),
              {ImGuiCol_CheckMark, ImGuiCol_SliderGrab, ImGuiCol_SliderGrabActive, ImGuiCol_PlotHistogram});
    set_color(to_imgui_color(theme::accent, 0.35F), {ImGuiCol_TextSelectedBg});
    set_color(to_imgui_color(0, 0), {ImGuiCol_ScrollbarBg});
}

}  // namespace

void apply_theme(float scale) {
    ImGui::GetIO().Fonts->Clear();
    add_font("Inter-Regular.otf", 16 * scale, text_glyph_ranges.data());
    add_font("Inter-SemiBold.otf", 16 * scale, text_glyph_ranges.data());
    add_font("Inter-SemiBold.otf", 40 * scale, title_glyph_ranges.data());
    add_font("MaterialIcons-Regular.ttf", 20 * scale, icon_glyph_ranges.data());

    ImGuiStyle style;
    style.WindowPadding = {14, 12};
    style.FramePadding = {8, 4};
    style.ItemSpacing = {8, 6};
    style.ItemInnerSpacing = {8, 4};
    style.WindowRounding = 10;
    style.PopupRounding = style.FrameRounding = style.ScrollbarRounding = 5;
    style.ScrollbarSize = 9;
    style.WindowMinSize = {1, 1};
    style.ScaleAllSizes(scale);
    set_colors(style);
    ImGui::GetStyle() = style;
}

}  // namespace cairn
