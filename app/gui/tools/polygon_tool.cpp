#include "app/gui/tools/clip_controls.h"
#include "app/gui/tools/path_tool.h"
#include "app/gui/tools/tool_table.h"
#include "app/gui/widgets/widgets.h"

namespace cairn {
namespace {

class PolygonTool final : public PathTool {
public:
    explicit PolygonTool(const ToolContext& context)
        : PathTool(context, {.min_vertex_count = 3, .is_closed = true}, true) {}

    std::string_view get_usage_hint() const override {
        if (is_drawing()) return get_drawing_hint();
        if (!get_clip().polygon.empty()) return "Drag a vertex, or click to draw another outline.";
        return is_z_vertical() ? "Click around the region to keep, in plan view." : "Click around the region to keep.";
    }

    std::string get_orientation_note() const override {
        return make_shape_note(" The outline cuts along the data's Z axis, which is not vertical here.");
    }

    void draw_annotations(const AnnotationRenderer& annotations,
                          const std::optional<glm::dvec2>& pointer_position) override {
        std::vector<Path> paths = get_paths();
        paths.push_back(make_preview_path(pointer_position));
        for (const Path& path : paths) {
            annotations.draw_path(path, true, clip_color);
            for (const glm::dvec3& vertex : path) annotations.draw_point(vertex, clip_color);
        }
    }

    void draw_panel(LayoutArea& layout_area, const ActionRunner& run_action) override {
        if (get_clip().polygon.empty()) return;
        begin_side_panel("Clip polygon", layout_area);
        draw_clip_controls(get_document(), [](Clip& clip) { clip.polygon.clear(); }, run_action);
        end_side_panel(layout_area);
    }

private:
    std::vector<Path> get_paths() const override {
        const std::vector<double>& heights = get_markup().polygon_heights;
        const double center_z = compute_data_bounds(get_scene()).get_center().z;
        Path path;
        for (const glm::dvec2& vertex : get_clip().polygon)
            path.emplace_back(vertex, path.size() < heights.size() ? heights[path.size()] : center_z);
        return {path};
    }

    void replace_path(std::size_t /*index*/, Path path) override { add_path(std::move(path)); }

    void add_path(Path path) override {
        Clip clip = get_clip();
        clip.polygon.assign(path.begin(), path.end());
        get_document().execute(SetClip{std::move(clip)});
        Markup markup = get_markup();
        markup.polygon_heights.clear();
        for (const glm::dvec3& vertex : path) markup.polygon_heights.push_back(vertex.z);
        get_document().execute(SetMarkup{std::move(markup)});
    }
};

}  // namespace

ToolDescriptor make_polygon_tool() {
    return {"polygon", "Polygon", "O", "Clips to an outline", make_tool<PolygonTool>, [](const Clip& clip) {
                return !clip.polygon.empty();
            }};
}

}  // namespace cairn
