#include "app/engine/scene/scene.h"
#include "app/gui/panels/panels.h"
#include "app/gui/state/ui_state.h"
#include "app/gui/widgets/widgets.h"
#include "loaders/io/file_system.h"
#include "octree/points/distance_metric.h"

#include <algorithm>

namespace cairn {
namespace {

constexpr float item_gap_em = 0.9F;
constexpr float word_gap_em = 0.3F;

/// Digits differ in width. Reserving the widest for each keeps the following items still as the value changes.
float measure_number_width(std::string text) {
    std::ranges::replace_if(text, [](char character) { return character >= '0' && character <= '9'; }, '4');
    return measure_text_width(text);
}

/// Uses one line, and omits the coordinates that do not fit, so that the height of the bar is constant.
void draw_coordinates(const std::optional<CursorProbe::Coordinates>& coordinates, bool is_geographic) {
    const std::array names = is_geographic ? std::array{"Lon", "Lat", "Z"} : std::array{"X", "Y", "Z"};
    for (std::size_t axis = 0; axis < names.size(); ++axis) {
        const std::string value = coordinates ? (*coordinates)[axis] : "–";
        const float width = measure_text_width(names[axis]) + from_em(word_gap_em) + measure_number_width(value);
        if (axis > 0 && ImGui::GetContentRegionAvail().x < width) return;
        const float start_x = ImGui::GetCursorPosX();
        draw_label(names[axis], theme::muted);
        ImGui::SameLine(0, from_em(word_gap_em));
        draw_label(value, coordinates ? theme::text : theme::muted);
        if (coordinates) record_text(names[axis], value);
        ImGui::SameLine(start_x + width + from_em(item_gap_em));
    }
}

std::string format_coordinate_system(const CoordinateSystem& system) {
    if (!system.is_known()) return "No coordinate system";
    std::string name = system.name.empty() ? "Local coordinates" : system.name;
    if (name == "unknown") name = "Unnamed coordinate system";
    const bool omits_unit = system.horizontal_unit.meters_per_unit == 0 || name.find("(ft") != std::string::npos;
    return omits_unit ? name : fmt::format("{} ({})", name, DistanceMetric(system).get_unit());
}

/// Fills the rest of the line. The loading progress takes precedence over the coordinate system.
void draw_system_and_progress(const CoordinateSystem& system, std::size_t pending_count) {
    const std::string progress_text = fmt::format("{} loading", format_count(pending_count));
    const float progress_width = pending_count > 0 ? measure_number_width(progress_text) + from_em(1.4F) : 0;
    const float gap = pending_count > 0 ? from_em(item_gap_em) : 0;
    const float max_name_width = ImGui::GetContentRegionAvail().x - progress_width - gap;
    const std::string full_name = format_coordinate_system(system);
    const std::string name = max_name_width < from_em(4) ? "" : elide_text_end(full_name, max_name_width);
    ImGui::Dummy({});
    if (pending_count > 0) {
        align_right(progress_width + (name.empty() ? 0 : gap + measure_text_width(name)));
        draw_spinner();
        if (max_name_width + gap >= 0) {
            ImGui::SameLine(0, from_em(0.4F));
            draw_label(progress_text);
        }
        record_text("loading", progress_text);
    }
    draw_right_label(name, theme::muted);
    record_text("crs", name);
    if (name != full_name) draw_tooltip(full_name);
}

void draw_statistics(const Scene& scene, const FrameStatistics& statistics) {
    const std::vector<Tree*> trees = scene.get_visible_trees();
    const auto has_other_primitive = [&](const Tree* tree) {
        return tree->get_info().traits.primitive_name != trees.front()->get_info().traits.primitive_name;
    };
    const std::string_view primitive_name = trees.empty() || std::ranges::any_of(trees, has_other_primitive)
                                                ? "points"
                                                : trees.front()->get_info().traits.primitive_name;
    std::vector<std::pair<std::string, std::string_view>> items{
        {format_count(statistics.point_count), primitive_name},
        {format_count(statistics.node_count), "nodes"},
        {fmt::format("{:.1f} ms", statistics.frame_ms), statistics.rasterizer_name == "cpu" ? "CPU" : "GL"},
        {format_count(scene.get_file_system().get_io_stats().request_count), "requests"},
        {format_bytes(scene.get_resident_bytes()), "memory"}};
    // Fog has no faces.
    if (statistics.point_count == 0 && primitive_name != "points") items.erase(items.begin());
    // The line breaks must not depend on the values, because the height of the bar affects the framing.
    const float item_width = from_em(6);
    const auto items_per_line =
        std::max<std::size_t>(static_cast<std::size_t>(ImGui::GetContentRegionAvail().x / item_width), 1);
    for (std::size_t index = 0; auto [value, unit] : items) {
        if (index++ % items_per_line != 0) ImGui::SameLine(0, from_em(item_gap_em));
        draw_label(value);
        record_text(unit, value);
        ImGui::SameLine(0, from_em(word_gap_em));
        if (value == "1" && unit.ends_with('s')) unit.remove_suffix(1);
        draw_label(unit, theme::muted);
    }
}

}  // namespace

void draw_status_bar(const Scene& scene, const UiState& ui_state, LayoutArea& layout_area) {
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {from_em(0.8F), from_em(0.4F)});
    begin_panel(
        "status", layout_area, {0, 1}, layout_area.get_width(),
        ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse | ImGuiWindowFlags_NoBringToFrontOnFocus);
    ImGui::PopStyleVar();
    if (ui_state.panels.are_statistics_visible) draw_statistics(scene, ui_state.statistics);
    const CoordinateSystem system = scene.get_coordinate_system();
    draw_coordinates(ui_state.cursor_probe.get_coordinates(), system.is_geographic);
    draw_system_and_progress(system, scene.get_pending_count());
    layout_area.reserve_bottom();
    ImGui::End();
}

}  // namespace cairn
