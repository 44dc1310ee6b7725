#include "app/engine/document/document.h"
#include "app/gui/panels/panels.h"
#include "app/gui/state/ui_state.h"
#include "app/gui/state/viewport.h"
#include "app/gui/widgets/range_editor.h"
#include "app/gui/widgets/widgets.h"
#include "renderer/color/legend.h"

#include <algorithm>

namespace cairn {
namespace {

std::vector<std::string> list_available_choices(const ChoiceControl& choice, const Scene& scene) {
    std::vector<std::string> choices = choice.choices;
    if (!choice.accepts_attribute) return choices;
    std::erase_if(choices, [&](const std::string& mode) {
        const auto supports_mode = [&](const Tree* tree) { return !select_display_attribute(*tree, mode).empty(); };
        return !is_universal_color_mode(mode) && std::ranges::none_of(scene.get_visible_trees(), supports_mode);
    });
    for (const Tree* tree : scene.get_visible_trees()) {
        for (const Attribute& attribute : tree->get_info().attributes) {
            if (tree->get_info().traits.supports_attributes && std::ranges::count(choices, attribute.name) == 0)
                choices.push_back(attribute.name);
        }
    }
    return choices;
}

bool has_trait(std::span<Tree* const> trees, bool ContentTraits::* trait) {
    return std::ranges::any_of(trees, [&](const Tree* tree) { return tree->get_info().traits.*trait; });
}

/// Draws the control for one setting.
struct SettingControlVisitor {
    const Setting& setting;
    Settings& settings;
    const Scene& scene;
    const std::optional<Legend>& legend;
    const SettingContext& context;
    const ActionRunner& run_action;

    void draw_setting_label() const {
        draw_label(setting.label, theme::muted);
        draw_tooltip(setting.help);
    }

    void draw_control_label(float control_width) const {
        ImGui::AlignTextToFramePadding();
        draw_setting_label();
        align_right(control_width);
        ImGui::SetNextItemWidth(control_width);
    }

    /// Keeps the settings for one color attribute from applying to the next.
    void reset_attribute_settings() const {
        settings.color_range = {};
        CategoryTable& table = settings.category_table;
        if (table.styles && table.attribute.empty() && context.has_categories) table.attribute = legend->attribute;
    }

    void operator()(const ToggleControl& toggle) const {
        draw_control_label(ImGui::GetFrameHeight());
        draw_checkbox("##toggle", settings.*toggle.member);
    }

    void operator()(const NumberControl& number_control) const {
        double& value = settings.*number_control.member;
        bool unused_keyword_flag = false;
        bool& is_keyword_selected =
            number_control.keyword_flag == nullptr ? unused_keyword_flag : settings.*number_control.keyword_flag;
        const std::string keyword = format_title(number_control.keyword);
        const std::string text = format_quantity(value, number_control.unit);
        draw_setting_label();
        if (!keyword.empty()) {
            ImGui::SameLine();
            if (draw_chip(keyword, is_keyword_selected)) is_keyword_selected = !is_keyword_selected;
        }
        // Only the point budget has its automatic value in `settings`. The other numbers are unused with a keyword.
        if (!is_keyword_selected || number_control.member == &Settings::point_budget)
            draw_right_label(text, is_keyword_selected ? theme::muted : theme::text);
        const Interval slider_range{number_control.slider_range.low, number_control.slider_max != nullptr
                                                                         ? context.*number_control.slider_max
                                                                         : number_control.slider_range.high};
        if (draw_log_slider(value, slider_range, is_keyword_selected)) is_keyword_selected = false;
    }

    void operator()(const ChoiceControl& choice) const {
        draw_control_label(from_em(9));
        std::string& value = settings.*choice.member;
        if (!begin_combo(format_title(value).c_str())) return;
        for (const std::string& option : list_available_choices(choice, scene)) {
            ImGui::PushID(option.c_str());
            if (draw_selectable_row(format_title(option), option == value,
                                    std::max(from_em(9), measure_text_width(format_title(option))))) {
                if (choice.accepts_attribute && option != value) reset_attribute_settings();
                if (choice.member == &Settings::color_map && option == color_map_categorical) settings.color_range = {};
                value = option;
            }
            ImGui::PopID();
        }
        ImGui::EndCombo();
    }

    void operator()(const RangeControl& range_control) const {
        Interval& range = settings.*range_control.member;
        const Interval& legend_range = legend->scale.range;
        const double step = round_down_to_step(std::max(legend_range.get_length(), 1e-9) / 1000);
        Interval displayed_range = range.empty() ? Interval{std::round(legend_range.low / step) * step,
                                                            std::round(legend_range.high / step) * step}
                                                 : range;
        draw_setting_label();
        ImGui::SameLine();
        if (draw_chip("Auto", range.empty())) range = range.empty() ? displayed_range : Interval{};
        if (draw_range_editor(displayed_range, legend->distribution, &*legend->scale.ramp)) range = displayed_range;
    }

    void operator()(const CategoryControl& category_control) const {
        const bool has_table = legend->scale.category_palette.table.styles != nullptr;
        draw_control_label(from_em(6));
        if (!draw_button(has_table ? "Remove" : "Load CSV…", {from_em(6), 0})) return;
        if (has_table) {
            settings.*category_control.member = {};
        } else {
            run_action("load-categories");
        }
    }

    void operator()(const ColorControl& color_control) const {
        draw_control_label(ImGui::GetFrameHeight());
        ImVec4 color = ImGui::ColorConvertU32ToFloat4(parse_rgb(settings.*color_control.member).value_or(0));
        ImGui::PushStyleColor(ImGuiCol_FrameBg, to_imgui_color(theme::muted));  // Border of the color swatch.
        if (ImGui::ColorButton("swatch", {color.x, color.y, color.z, 1}, ImGuiColorEditFlags_NoTooltip))
            ImGui::OpenPopup("picker");
        record_widget("swatch");
        ImGui::PopStyleColor();
        if (!ImGui::BeginPopup("picker")) return;
        ImGui::SetNextItemWidth(from_em(12));
        if (ImGui::ColorPicker3("##color", &color.x,
                                ImGuiColorEditFlags_NoSidePreview | ImGuiColorEditFlags_NoSmallPreview |
                                    ImGuiColorEditFlags_DisplayHex)) {
            settings.*color_control.member = format_rgb(ImGui::ColorConvertFloat4ToU32(color));
        }
        record_widget("picker");
        if (draw_button("Default", {-1, 0})) {
            settings.*color_control.member = Settings{}.*color_control.member;
            ImGui::CloseCurrentPopup();
        }
        ImGui::EndPopup();
    }
};

}  // namespace

void draw_settings_section(std::string_view title, bool is_initially_open, Document& document, const Viewport& viewport,
                           const FrameStatistics& statistics, const ActionRunner& run_action) {
    // The request has the current automatic point budget, which the slider displays.
    const RenderRequest request = viewport.make_request();
    Settings settings = request.settings;
    const std::vector<Tree*> trees = document.get_scene().get_visible_trees();
    const std::optional<Legend> legend =
        title == "Color" ? make_legend(document.get_scene().get_styled_trees(), request.get_color_scheme())
                         : std::nullopt;
    const SettingContext context{settings,
                                 has_trait(trees, &ContentTraits::uses_point_settings),
                                 has_trait(trees, &ContentTraits::uses_fog_settings),
                                 legend && legend->scale.ramp,
                                 statistics.max_point_budget,
                                 legend && !legend->scale.ramp,
                                 legend && legend->scale.category_palette.is_classification};
    const auto is_in_section = [&](const Setting& setting) {
        return setting.section == title && (setting.is_applicable == nullptr || setting.is_applicable(context));
    };
    if (std::ranges::none_of(get_setting_table(), is_in_section) || !draw_section_header(title, is_initially_open))
        return;
    for (const Setting& setting : get_setting_table()) {
        if (!is_in_section(setting)) continue;
        const WidgetScope scope(setting.key);
        std::visit(SettingControlVisitor{setting, settings, document.get_scene(), legend, context, run_action},
                   setting.control);
    }
    if (settings != request.settings) document.execute(SetSettings{settings});
}

}  // namespace cairn
