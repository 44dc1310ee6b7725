#include "app/engine/document/document.h"
#include "app/gui/panels/panels.h"
#include "app/gui/state/viewport.h"
#include "app/gui/widgets/range_editor.h"
#include "app/gui/widgets/ui_recording.h"
#include "app/gui/widgets/widgets.h"
#include "renderer/color/legend.h"

namespace cairn {
namespace {

std::string format_class_count(const ValueDistribution& distribution, int class_id) {
    const auto entry = distribution.value_counts.find(class_id);
    if (entry == distribution.value_counts.end()) return distribution.value_counts.empty() ? "" : "few";
    if (distribution.is_exact) return format_count(static_cast<std::uint64_t>(entry->second));
    return "~" + format_count(static_cast<std::uint64_t>(round_to_significant_digits(entry->second, 2)));
}

/// The user's table describes the classes if it was loaded for them, or if the points are colored by them.
CategoryPalette select_class_palette(const Settings& settings) {
    const CategoryTable& table = settings.category_table;
    const bool is_class_table = !table.attribute.empty() || get_canonical_name(settings.color_mode) == class_attribute;
    return {is_class_table ? table.select_for_attribute(class_attribute) : CategoryTable{}, true};
}

/// Draws a checkbox that is at most `width` wide, and returns the new value of `is_checked`.
bool draw_class_checkbox(const std::string& label, bool is_checked, float width) {
    const std::string visible_label =
        elide_text_end(label, width - ImGui::GetFrameHeight() - ImGui::GetStyle().ItemInnerSpacing.x);
    ImGui::Checkbox((visible_label + "###" + label).c_str(), &is_checked);
    record_widget(label);
    if (visible_label != label) draw_tooltip(label);
    return is_checked;
}

void draw_class_filter(std::optional<std::bitset<256>>& class_filter, const Scene& scene,
                       const CategoryPalette& palette) {
    const std::bitset<256> present_classes = collect_classes(scene.get_visible_trees());
    const ValueDistribution distribution = estimate_class_counts(scene.get_styled_trees());
    const WidgetScope scope("classes");
    std::bitset<256> visible_classes = class_filter.value_or(~std::bitset<256>());
    draw_label("Classes", theme::muted);
    ImGui::SameLine();
    if (draw_chip("All", !class_filter)) visible_classes.set();
    ImGui::SameLine();
    if (draw_chip("None", (visible_classes & present_classes).none() && class_filter)) visible_classes.reset();
    ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {from_em(0.1F), from_em(0.1F)});
    for (int class_id = 0; class_id < 256; ++class_id) {
        const auto index = static_cast<std::uint8_t>(class_id);
        if (!present_classes[index]) continue;
        const ImVec2 cursor_position = ImGui::GetCursorScreenPos();
        const float right_x = cursor_position.x + ImGui::GetContentRegionAvail().x;
        const std::string count_text = format_class_count(distribution, class_id);
        const float count_width = measure_text_width(count_text) + from_em(1.3F);
        visible_classes[index] = draw_class_checkbox(palette.format_label(class_id), visible_classes[index],
                                                     right_x - cursor_position.x - count_width - from_em(0.3F));
        align_right(count_width);
        draw_label(count_text, theme::muted);
        draw_tooltip(distribution.is_exact ? "Points in the visible layers"
                                           : "Points in the visible layers, estimated from a sample");
        ImGui::GetWindowDrawList()->AddRectFilled({right_x - from_em(0.9F), cursor_position.y + from_em(0.15F)},
                                                  {right_x, cursor_position.y + from_em(1.05F)},
                                                  palette.get_color(class_id) | IM_COL32_A_MASK, from_em(0.2F));
    }
    ImGui::PopStyleVar();
    class_filter = visible_classes.all() ? std::nullopt : std::optional(visible_classes);
}

void draw_range_filters(std::vector<AttributeRange>& ranges, std::span<Tree* const> trees) {
    for (std::size_t i = 0; i < ranges.size(); ++i) {
        const WidgetScope scope("range", i);
        draw_label(format_title(ranges[i].attribute), theme::muted);
        const bool is_removed = draw_close_button(from_em(1));
        draw_range_editor(ranges[i].range, estimate_unfiltered_distribution(trees, ranges[i].attribute));
        if (is_removed) ranges.erase(ranges.begin() + static_cast<std::ptrdiff_t>(i));
    }
}

void draw_add_range_combo(std::vector<AttributeRange>& ranges, std::span<const std::string> attribute_names) {
    const WidgetScope scope("add range");
    ImGui::SetNextItemWidth(-1);
    if (!begin_combo("Filter by range…")) return;
    for (const std::string& name : attribute_names) {
        if (std::ranges::count(ranges, name, &AttributeRange::attribute) > 0) continue;
        ImGui::PushID(name.c_str());
        if (draw_selectable_row(format_title(name), false)) ranges.push_back({name, Interval::make_unbounded()});
        ImGui::PopID();
    }
    ImGui::EndCombo();
}

}  // namespace

void draw_filter_panel(Document& document, Viewport& viewport) {
    PointFilter filter = document.get_settings().filter;
    std::vector<Tree*> point_trees = document.get_scene().get_visible_trees();
    std::erase_if(point_trees, [](const Tree* tree) { return !tree->get_info().traits.supports_attributes; });
    std::vector<std::string> attribute_names;
    for (const Tree* tree : point_trees) {
        for (const Attribute& attribute : tree->get_info().attributes) {
            if (std::ranges::count(attribute_names, attribute.name) == 0) attribute_names.push_back(attribute.name);
        }
    }
    viewport.set_prefetched_attributes({});
    if (attribute_names.empty() && !filter.has_attribute_filters()) return;
    if (!draw_section_header("Filter", false, filter.has_attribute_filters() ? "on" : "")) return;
    if (std::erase(attribute_names, class_attribute) > 0 || filter.classes) {
        viewport.set_prefetched_attributes({std::string(class_attribute)});
        draw_class_filter(filter.classes, document.get_scene(), select_class_palette(document.get_settings()));
    }
    draw_range_filters(filter.ranges, point_trees);
    if (!attribute_names.empty()) draw_add_range_combo(filter.ranges, attribute_names);
    document.execute(SetFilter{std::move(filter)});
}

}  // namespace cairn
