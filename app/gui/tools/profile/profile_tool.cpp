#include "app/gui/tools/path_tool.h"
#include "app/gui/tools/profile/section_plot.h"
#include "app/gui/tools/tool_table.h"
#include "app/gui/widgets/widgets.h"

namespace cairn {
namespace {

class ProfileTool final : public PathTool {
public:
    explicit ProfileTool(const ToolContext& context) : PathTool(context, {}, true) {}

    std::string_view get_usage_hint() const override {
        if (is_drawing()) return get_drawing_hint();
        return get_markup().get_profile()
                   ? "Drag a point of the line, or click to draw another. Drag the section to pan; scroll to zoom."
                   : "Click along the line of the section.";
    }

    std::string get_orientation_note() const override {
        return make_shape_note(
            " The section's distances are in the data's XY plane and its heights are along Z, which is not vertical "
            "here.");
    }

    void draw_panel(LayoutArea& layout_area, const ActionRunner& run_action) override {
        plot_cursor_.reset();
        drawn_view_cursor_ = view_cursor_;
        drawn_section_revision_ = plot_.get_section().get_revision();
        const std::optional<Corridor> corridor = make_corridor();
        if (!corridor) return;
        begin_panel("profile", layout_area, {0, 1}, layout_area.get_width(), ImGuiWindowFlags_NoScrollWithMouse);
        const bool is_removed = draw_header(run_action);
        plot_cursor_ = plot_.draw(
            get_context(), corridor->get_length(),
            std::floor(std::min(from_em(13), (layout_area.max_corner.y - layout_area.min_corner.y) / 3)), view_cursor_);
        layout_area.reserve_bottom();
        ImGui::End();
        if (is_removed) set_profile({}, get_markup().profile_width);
    }

    bool is_panel_outdated() const override {
        return drawn_view_cursor_ != view_cursor_ || drawn_section_revision_ != plot_.get_section().get_revision();
    }

    void draw_annotations(const AnnotationRenderer& annotations,
                          const std::optional<glm::dvec2>& pointer_position) override {
        const std::optional<Corridor> corridor = make_corridor();
        const Path preview_path = make_preview_path(pointer_position);
        if (corridor) draw_corridor_edges(annotations, *corridor);
        for (const Path& path : {get_markup().profile_line, preview_path}) {
            annotations.draw_path(path, false, profile_color);
            for (const glm::dvec3& point : path) annotations.draw_point(point, profile_color);
        }
        if (corridor && plot_cursor_) {
            annotations.draw_point({corridor->to_world({plot_cursor_->x, plot_cursor_->y}), plot_cursor_->z},
                                   make_color(0xffffff), 5);
        }
        const std::optional<Corridor::LinePosition> corridor_position =
            corridor && pointer_position && !preview_path.empty() ? corridor->project_point(preview_path.back())
                                                                  : std::nullopt;
        view_cursor_ = corridor_position ? std::optional(glm::dvec3(corridor_position->distance,
                                                                    corridor_position->offset, preview_path.back().z))
                                         : std::nullopt;
    }

private:
    void set_profile(Path line, double width) const {
        Markup markup = get_markup();
        markup.profile_line = std::move(line);
        markup.profile_width = width;
        get_document().execute(SetMarkup{std::move(markup)});
    }

    /// Returns std::nullopt if there is no profile line or its length is zero.
    std::optional<Corridor> make_corridor() const {
        const std::optional<ProfileLine> profile = get_markup().get_profile();
        if (!profile ||
            std::ranges::count(profile->vertices, profile->vertices.front()) == std::ssize(profile->vertices))
            return std::nullopt;
        return Corridor(*profile, get_scene().get_coordinate_system());
    }

    std::vector<Path> get_paths() const override { return {get_markup().profile_line}; }
    void replace_path(std::size_t /*index*/, Path path) override {
        set_profile(std::move(path), get_markup().profile_width);
    }

    void add_path(Path path) override {
        constexpr double default_width_pixels = 12;
        const double width =
            get_markup().get_profile()
                ? get_markup().profile_width
                : round_down_to_step(default_width_pixels * get_projector().get_pixel_length(path.front()));
        set_profile(std::move(path), width);
        plot_.enable_auto_fit();
    }

    /// Returns true if the profile should be removed.
    bool draw_header(const ActionRunner& run_action) {
        ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {from_em(0.5F), 0});
        draw_label("Width", theme::muted);
        ImGui::SameLine();
        ImGui::SetNextItemWidth(from_em(4));
        if (double width = get_markup().profile_width; draw_number_field("##width", width) && width > 0)
            set_profile(get_markup().profile_line, width);
        draw_tooltip("The full width of the corridor, in the distance unit");
        plot_.draw_controls();
        ImGui::SameLine(0, from_em(1));
        const std::string status = plot_.get_section().get_status();
        if (ImGui::GetContentRegionAvail().x < from_em(20)) ImGui::NewLine();
        draw_label(elide_text(status, std::max(ImGui::GetContentRegionAvail().x - from_em(13.3F), from_em(6))),
                   theme::muted);
        if (plot_.get_section().is_loading()) {
            ImGui::SameLine();
            draw_spinner();
        }
        align_right(from_em(11.3F));
        if (draw_button("Image…")) run_action("save-section");
        align_right(from_em(6.5F));
        if (draw_button("Export…")) run_action("export-profile");
        ImGui::PopStyleVar();
        return draw_close_button(from_em(1));
    }

    void draw_corridor_edges(const AnnotationRenderer& annotations, const Corridor& corridor) const {
        const Path& line = get_markup().profile_line;
        for (std::size_t i = 1; i < line.size(); ++i) {
            const glm::dvec3 lateral_offset(corridor.compute_half_width_offset(line[i] - line[i - 1]), 0);
            annotations.draw_path(std::array{line[i - 1] + lateral_offset, line[i] + lateral_offset,
                                             line[i] - lateral_offset, line[i - 1] - lateral_offset},
                                  true, profile_color * Color(1, 1, 1, 0.45F));
        }
    }

    SectionPlot plot_;
    /// The point under the mouse pointer in the plot and in the 3D view, as (distance, offset, height). The plot marks
    /// `view_cursor_`, and the 3D view marks `plot_cursor_`.
    std::optional<glm::dvec3> plot_cursor_;
    std::optional<glm::dvec3> view_cursor_;
    std::optional<glm::dvec3> drawn_view_cursor_;
    std::uint64_t drawn_section_revision_ = 0;
};

}  // namespace

ToolDescriptor make_profile_tool() {
    return {"profile", "Profile", "C", "Shows a cross-section along a line", make_tool<ProfileTool>, nullptr, true};
}

}  // namespace cairn
