#include "app/gui/jobs/earthwork_cache.h"
#include "app/gui/tools/path_tool.h"
#include "app/gui/tools/tool_table.h"
#include "app/gui/widgets/widgets.h"

namespace cairn {
namespace {

/// Indexed by `MeasurementKind`.
constexpr std::array<std::string_view, 5> hints{
    "Click along the line to measure. Drag a point to move it.",
    "Click around the area to measure. Drag a point to move it.",
    "Click the first leg, the vertex and the second leg. Drag a point to move it.",
    "Click around the base of a stockpile or the edge of a pit. Clipped and filtered points are excluded.",
    "Click the point to label. Drag a point to move it.",
};

std::string format_measurement_summary(const EvaluatedMeasurement& entry, const DistanceMetric& metric) {
    if (entry.kind != MeasurementKind::volume)
        return entry.quantities.empty() ? "" : format_quantity(entry.quantities.front(), metric);
    const auto net_volume = std::ranges::find(entry.quantities, "net", &Quantity::key);
    return net_volume == entry.quantities.end() ? "" : "net " + format_quantity(*net_volume, metric);
}

void draw_base_controls(Measurement& volume, const DistanceMetric& metric) {
    draw_label("Base", theme::muted);
    ImGui::SameLine();
    if (draw_chip("Fitted", !volume.base_height)) volume.base_height.reset();
    draw_tooltip("The plane that best fits the outline");
    ImGui::SameLine();
    if (draw_chip("Level", volume.base_height.has_value()) && !volume.base_height) {
        const auto get_height = [&](const glm::dvec3& point) { return metric.get_height(point); };
        volume.base_height = get_height(std::ranges::min(volume.points, {}, get_height));
    }
    if (!volume.base_height) return;
    draw_field_label("Height", from_em(7));
    draw_number_field("##base", *volume.base_height);
}

class MeasureTool final : public PathTool {
public:
    MeasureTool(const ToolContext& context, MeasurementKind kind)
        : PathTool(context, get_kind_info(kind).shape, false),
          kind_(kind),
          selected_index_(context.document.get_markup().measurements.size() - 1) {}

    std::string_view get_usage_hint() const override {
        return is_drawing() ? get_drawing_hint() : hints[static_cast<std::size_t>(kind_)];
    }

    void draw_annotations(const AnnotationRenderer& annotations,
                          const std::optional<glm::dvec2>& pointer_position) override {
        const Measurement draft{kind_, make_preview_path(pointer_position)};
        const DistanceMetric metric(get_scene().get_coordinate_system());
        if (!get_document().get_settings().shows_measurements)
            annotations.draw_measurements(evaluate_measurements(), metric);
        if (!draft.points.empty()) {
            annotations.draw_measurements(std::array{EvaluatedMeasurement{draft, evaluate_measurement(draft, metric)}},
                                          metric);
        }
    }

    void draw_panel(LayoutArea& layout_area, const ActionRunner& run_action) override {
        if (get_measurements().empty()) return;
        begin_side_panel("Measurements", layout_area);
        const DistanceMetric metric(get_scene().get_coordinate_system());
        Markup markup = get_markup();
        std::optional<std::size_t> removed_index;
        for (std::size_t index = 0; const EvaluatedMeasurement& entry : evaluate_measurements()) {
            const WidgetScope scope("measurement", index);
            if (index == selected_index_ ? draw_details(markup.measurements[index], entry, metric)
                                         : draw_row(entry, index, metric))
                removed_index = index;
            ++index;
        }
        if (removed_index)
            markup.measurements.erase(markup.measurements.begin() + static_cast<std::ptrdiff_t>(*removed_index));
        get_document().execute(SetMarkup{std::move(markup)});
        if (draw_button("Export…", {-1, 0})) run_action("export-measurements");
        end_side_panel(layout_area);
    }

private:
    const std::vector<Measurement>& get_measurements() const { return get_markup().measurements; }

    std::vector<EvaluatedMeasurement> evaluate_measurements() const {
        return get_context().earthwork_cache.evaluate_measurements(get_measurements());
    }

    std::vector<Path> get_paths() const override {
        std::vector<Path> paths;
        std::ranges::transform(get_measurements(), std::back_inserter(paths), &Measurement::points);
        return paths;
    }

    void replace_path(std::size_t index, Path path) override {
        Markup markup = get_markup();
        markup.measurements[index].points = std::move(path);
        get_document().execute(SetMarkup{std::move(markup)});
        selected_index_ = index;
    }

    void add_path(Path path) override {
        selected_index_ = get_measurements().size();
        Markup markup = get_markup();
        markup.measurements.push_back(
            {kind_, std::move(path), make_unique_name(format_title(get_kind_info(kind_).name), get_measurements())});
        get_document().execute(SetMarkup{std::move(markup)});
        Settings settings = get_document().get_settings();
        settings.shows_measurements = true;
        get_document().execute(SetSettings{std::move(settings)});
        should_focus_name_ = kind_ == MeasurementKind::note;
    }

    /// This method and `draw_details` return true if the measurement should be removed.
    bool draw_row(const EvaluatedMeasurement& entry, std::size_t index, const DistanceMetric& metric) {
        const std::string value = format_measurement_summary(entry, metric);
        const float value_width = measure_text_width(value) + from_em(1.5F);
        if (draw_selectable_row(entry.name, false,
                                std::max(ImGui::GetContentRegionAvail().x - value_width - from_em(0.8F), from_em(1))))
            selected_index_ = index;
        align_right(value_width);
        draw_label(value, theme::muted);
        return draw_close_button(from_em(1));
    }

    bool draw_details(Measurement& measurement, const MeasurementResult& result, const DistanceMetric& metric) {
        ImGui::Separator();
        if (should_focus_name_ && !ImGui::IsWindowAppearing()) {
            ImGui::SetKeyboardFocusHere();
            should_focus_name_ = false;
        }
        ImGui::SetNextItemWidth(-from_em(1.5F));
        draw_text_field("##name", measurement.name, "Name", ImGuiInputTextFlags_AutoSelectAll);
        const bool is_removed = draw_close_button(ImGui::GetFrameHeight());
        ImGui::SetNextItemWidth(-1);
        draw_text_field("##note", measurement.note, "Note");
        if (measurement.kind == MeasurementKind::volume) draw_base_controls(measurement, metric);
        for (const Quantity& quantity : result.quantities) {
            draw_label(format_title(quantity.key), theme::muted);
            draw_right_label(format_quantity(quantity, metric));
        }
        if (!result.warning.empty()) draw_paragraph(result.warning, theme::accent);
        ImGui::Separator();
        return is_removed;
    }

    MeasurementKind kind_;
    std::size_t selected_index_;
    bool should_focus_name_ = false;
};

}  // namespace

ToolDescriptor make_distance_tool() {
    return {"distance", "Distance", "M", "Measures along a line", make_tool<MeasureTool, MeasurementKind::distance>,
            nullptr,    true};
}

ToolDescriptor make_area_tool() {
    return {"area", "Area", "R", "Measures within an outline", make_tool<MeasureTool, MeasurementKind::area>};
}

ToolDescriptor make_angle_tool() {
    return {"angle", "Angle", "G", "Measures between three points", make_tool<MeasureTool, MeasurementKind::angle>};
}

ToolDescriptor make_volume_tool() {
    return {"volume", "Volume", "V", "Measures cut and fill within an outline",
            make_tool<MeasureTool, MeasurementKind::volume>};
}

ToolDescriptor make_note_tool() {
    return {"note", "Note", "N", "Labels a point", make_tool<MeasureTool, MeasurementKind::note>};
}

}  // namespace cairn
