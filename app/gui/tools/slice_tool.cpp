#include "app/gui/tools/clip_controls.h"
#include "app/gui/tools/tool.h"
#include "app/gui/tools/tool_table.h"
#include "app/gui/widgets/range_editor.h"
#include "app/gui/widgets/widgets.h"
#include "octree/core/percentile.h"

namespace cairn {
namespace {

class SliceTool final : public Tool {
public:
    using Tool::Tool;

    std::string_view get_usage_hint() const override {
        return "Drag the two handles in the panel, or click the data to slice at that height.";
    }

    std::string get_orientation_note() const override {
        const bool is_horizontal = std::abs(get_scene().get_level_axes()[2][get_slice_axis()]) == 1;
        return (is_horizontal ? ""
                              : fmt::format(" The slice is along the data's {} axis, which is not vertical here.",
                                            get_axis_letter())) +
               make_shape_note({});
    }

    void on_click(const glm::dvec2& pixel) override {
        constexpr double default_slice_count = 12;
        const std::optional<glm::dvec3> point = snap_to_clip_point(pixel);
        if (!point) return;
        const int axis = get_coordinate_index(get_scene().get_up_axis());
        const double present_thickness = get_clip().height_range.get_length();
        const double thickness =
            std::isfinite(present_thickness)
                ? present_thickness
                : round_down_to_step(std::max(compute_distribution(axis).typical_range.get_length(), 1e-3) /
                                     default_slice_count);
        set_slice({(*point)[axis] - thickness / 2, (*point)[axis] + thickness / 2}, axis);
    }

    void draw_annotations(const AnnotationRenderer& annotations,
                          const std::optional<glm::dvec2>& /*pointer_position*/) override {
        const Box bounds = compute_data_bounds(get_scene());
        const int axis = get_slice_axis();
        for (const double height : {get_clip().height_range.low, get_clip().height_range.high}) {
            if (!std::isfinite(height) || bounds.empty()) continue;
            std::array corners{bounds.min, bounds.min, bounds.max, bounds.max};
            std::swap(corners[1][(axis + 1) % 3], corners[3][(axis + 1) % 3]);
            for (glm::dvec3& corner : corners) corner[axis] = height;
            annotations.draw_path(corners, true, clip_color * Color(1, 1, 1, 0.5F));
        }
    }

    void draw_panel(LayoutArea& layout_area, const ActionRunner& run_action) override {
        const int axis = get_slice_axis();
        const bool is_height_slice = axis == 2 && get_scene().get_up_axis() == UpAxis::z;
        begin_side_panel(is_height_slice ? "Height slice" : fmt::format("Slice along {}", get_axis_letter()),
                         layout_area);
        if (Interval range = get_clip().height_range; draw_range_editor(range, compute_distribution(axis)))
            set_slice(range, axis);
        const auto remove_slice = [](Clip& clip) {
            clip.height_range = Interval::make_unbounded();
            clip.height_axis = Clip{}.height_axis;
        };
        draw_clip_controls(get_document(), remove_slice, run_action);
        end_side_panel(layout_area);
    }

private:
    /// An existing slice keeps its axis when the up axis changes.
    int get_slice_axis() const {
        return get_clip().has_slice() ? get_clip().height_axis : get_coordinate_index(get_scene().get_up_axis());
    }
    char get_axis_letter() const { return "XYZ"[get_slice_axis()]; }

    void set_slice(const Interval& range, int axis) const {
        Clip clip = get_clip();
        clip.height_range = range;
        clip.height_axis = clip.has_slice() ? axis : Clip{}.height_axis;
        get_document().execute(SetClip{std::move(clip)});
    }

    /// Returns the distribution of the source coordinate with the index `axis`.
    ValueDistribution compute_distribution(int axis) const {
        const std::vector<Tree*> trees = get_scene().get_visible_trees();
        if (axis == 2) return estimate_unfiltered_distribution(trees, height_attribute);
        ValueDistribution distribution;
        for (const Tree* tree : trees) {
            for (const glm::dvec3& point : tree->get_summary().outline)
                distribution.samples.push_back(point[axis] / tree->get_axis_scale()[axis]);
        }
        if (!distribution.samples.empty()) distribution.typical_range = compute_trimmed_range(distribution.samples);
        return distribution;
    }
};

}  // namespace

ToolDescriptor make_slice_tool() {
    return {"slice", "Slice", "Z", "Clips to a range of heights", make_tool<SliceTool>, [](const Clip& clip) {
                return clip.has_slice();
            }};
}

}  // namespace cairn
