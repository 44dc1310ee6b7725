#include "app/engine/overlay/logo.h"
#include "app/gui/panels/panels.h"
#include "app/gui/preferences/recent_sources.h"
#include "app/gui/widgets/widgets.h"
#include "loaders/formats/registry/input_formats.h"
#include "octree/core/string_utils.h"

#include <fmt/format.h>

namespace cairn {
namespace {

void draw_logo() {
    const ImVec2 origin = ImGui::GetCursorScreenPos();
    const float logo_size = from_em(2.5F);
    for (const LogoBar& rectangle : logo_bars) {
        ImGui::GetWindowDrawList()->AddRectFilled(
            {origin.x + logo_size * rectangle.left, origin.y + logo_size * rectangle.top},
            {origin.x + logo_size * (rectangle.left + rectangle.width),
             origin.y + logo_size * (rectangle.top + rectangle.height)},
            pack_color(theme::accent), logo_size * rectangle.get_radius());
    }
    ImGui::Dummy({from_em(2.8F), from_em(2.5F)});
}

void draw_demo_buttons(const ImVec2& button_size, const ActionRunner& run_action) {
    const ImVec2 primary_size(2 * button_size.x + ImGui::GetStyle().ItemSpacing.x, button_size.y);
    for (std::size_t index = 0; const Demo& demo : list_demos()) {
        const std::string title(demo.title);
        // The first button spans two of the three columns.
        if (index > 0 && index % 3 != 2) ImGui::SameLine();
        if (index == 0 ? draw_primary_button(("Explore the " + to_lower_case(title)).c_str(), primary_size)
                       : draw_button(title.c_str(), button_size))
            run_action(std::string(demo.uri));
        ++index;
    }
}

std::optional<std::string> draw_recent_sources(std::span<const std::string> uris) {
    if (uris.empty()) return std::nullopt;
    ImGui::Dummy({0, from_em(0.3F)});
    draw_label("Recent", theme::text, Typeface::bold);
    std::optional<std::string> clicked_uri;
    for (std::size_t index = 0; const std::string& uri : uris) {
        const WidgetScope scope("recent", index++);
        const std::string elided_uri = elide_text(uri, ImGui::GetContentRegionAvail().x);
        const ImVec2 cursor_position = ImGui::GetCursorPos();
        if (draw_selectable("##open")) clicked_uri = uri;
        ImGui::SetCursorPos(cursor_position);
        draw_label(elided_uri, theme::muted);
    }
    return clicked_uri;
}

}  // namespace

std::optional<std::string> draw_welcome_panel(const RecentSources& recent_sources, const ActionRunner& run_action) {
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {from_em(2), from_em(1.8F)});
    begin_panel("welcome", LayoutArea::from_viewport(), {0.5F, 0.45F}, from_em(30),
                ImGuiWindowFlags_NoBringToFrontOnFocus);
    ImGui::PopStyleVar();
    draw_logo();
    ImGui::SameLine();
    draw_label("Cairn", theme::text, Typeface::title);
    ImGui::Dummy({0, from_em(0.2F)});
    draw_label("Open points or voxels of any size, or drop them here.");
    ImGui::Dummy({0, from_em(0.4F)});

    const float width = ImGui::GetContentRegionAvail().x;
    const ImVec2 button_size((width - 2 * ImGui::GetStyle().ItemSpacing.x) / 3, from_em(2.3F));
    if (draw_button("Open File", button_size)) run_action("open-file");
    ImGui::SameLine();
    if (draw_button("Open Directory", button_size)) run_action("open-directory");
    ImGui::SameLine();
    if (draw_button("Open URL", button_size)) run_action("open-url");
    draw_demo_buttons(button_size, run_action);
    std::optional<std::string> clicked_uri = draw_recent_sources(recent_sources.get_uris());

    std::vector<std::string_view> format_titles;
    for (const Format& format : get_file_formats()) format_titles.push_back(format.title);
    ImGui::Dummy({0, from_em(0.3F)});
    draw_paragraph(fmt::format("Reads {}.", fmt::join(format_titles, ", ")), theme::muted);
    ImGui::End();
    return clicked_uri;
}

}  // namespace cairn
