#include "app/engine/scene/inspect.h"
#include "app/gui/state/notification_list.h"
#include "app/gui/tools/tool.h"
#include "app/gui/tools/tool_table.h"
#include "app/gui/widgets/widgets.h"
#include "loaders/formats/points/csv/csv_writer.h"
#include "octree/core/executor.h"

namespace cairn {
namespace {

/// Returns `value`, followed by the class name if `name` is the classification attribute.
std::string format_property_value(const std::string& name, const std::string& value) {
    const double class_id = name == class_attribute ? parse_quantity(value, Unit::factor).value_or(-1) : -1;
    return class_id >= 0 && class_id < 256
               ? fmt::format("{} {}", value, get_class_name(static_cast<std::uint8_t>(class_id)))
               : value;
}

class PickTool final : public Tool {
public:
    using Tool::Tool;

    std::string_view get_usage_hint() const override {
        return "Click a point or a voxel to see its stored attributes.";
    }

    void on_click(const glm::dvec2& pixel) override {
        const std::optional<PickHit> hit = find_hit(pixel);
        picked_point_.reset();
        if (hit) {
            picked_point_ = {hit->position, hit->tree->get_info().name, hit->tree->get_source(),
                             get_context().executor.start_job(make_inspection_job(*hit))};
        }
    }

    void draw_annotations(const AnnotationRenderer& annotations,
                          const std::optional<glm::dvec2>& pointer_position) override {
        if (picked_point_) {
            const std::vector<Tree*> trees = get_scene().get_visible_trees();
            if (const auto tree = std::ranges::find(trees, picked_point_->source, &Tree::get_source);
                tree != trees.end()) {
                annotations.draw_point(to_markup_position(**tree, picked_point_->position), make_color(theme::accent),
                                       4.5);
            } else {
                picked_point_.reset();
            }
        }
        if (const std::optional<PickHit> hovered_hit = pointer_position ? find_hit(*pointer_position) : std::nullopt) {
            annotations.draw_point(to_markup_position(*hovered_hit->tree, hovered_hit->position),
                                   make_color(theme::text), 2.5);
        }
    }

    void draw_panel(LayoutArea& layout_area, const ActionRunner& /*run_action*/) override {
        if (!picked_point_) return;
        poll_inspection_job();
        begin_side_panel(elide_text(picked_point_->layer_name, from_em(13)), layout_area);
        const bool is_closed = draw_close_button(from_em(1));
        if (picked_point_->job.is_pending()) draw_spinner();
        if (!picked_point_->properties.empty()) draw_properties(picked_point_->properties);
        end_side_panel(layout_area);
        if (is_closed) picked_point_.reset();
    }

private:
    struct PickedPoint {
        glm::dvec3 position;  ///< In tree coordinates.
        std::string layer_name;
        TreeSourcePtr source;
        Job<Properties> job;
        Properties properties{};
    };

    void poll_inspection_job() try {
        if (picked_point_->job.is_done()) picked_point_->properties = picked_point_->job.take_result();
    } catch (const std::exception& error) {
        get_context().notifications.add(to_diagnostic(error).with_source(picked_point_->layer_name));
    }

    void draw_properties(const Properties& properties) const {
        const auto copy_to_clipboard = [&](const std::string& text) {
            ImGui::SetClipboardText(text.c_str());
            get_context().notifications.add(make_status_message("Copied"));
        };
        const ImVec2 button_size(get_half_width(), 0);
        if (draw_button("Copy x, y, z", button_size)) {
            copy_to_clipboard(
                fmt::format("{},{},{}", properties[0].second, properties[1].second, properties[2].second));
        }
        ImGui::SameLine();
        const bool should_copy_all = draw_button("Copy all", button_size);
        std::string clipboard_text;
        for (const auto& [name, value] : properties) {
            draw_label(name.size() == 1 ? name : format_title(name), theme::muted);
            draw_right_label(format_property_value(name, value));
            if (should_copy_all) clipboard_text += fmt::format("{}\t{}\n", escape_csv_field(name), value);
        }
        if (should_copy_all) copy_to_clipboard(clipboard_text);
    }

    std::optional<PickedPoint> picked_point_;
};

}  // namespace

ToolDescriptor make_pick_tool() {
    return {"pick", "Pick", "I", "Shows a point's coordinates and attributes", make_tool<PickTool>};
}

}  // namespace cairn
