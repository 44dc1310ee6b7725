#include "app/gui/tools/clip_controls.h"
#include "app/gui/tools/tool.h"
#include "app/gui/tools/tool_table.h"
#include "app/gui/widgets/widgets.h"
#include "octree/voxels/voxel_faces.h"

#include <glm/trigonometric.hpp>

namespace cairn {
namespace {

constexpr Color rotation_handle_color = make_color(0x8be06a);

/// The clip box in axis-scaled world coordinates, where its edges are perpendicular.
struct RotatedBox {
    glm::dvec3 center{0};
    glm::dvec3 size{0};
    double rotation_radians = 0;

    static RotatedBox from_clip(const Clip& clip, const glm::dvec3& axis_scale) {
        return {clip.box.get_center() * axis_scale, clip.box.size() * axis_scale, clip.rotation.to_radians()};
    }

    void write_clip(Clip& clip, const glm::dvec3& axis_scale) const {
        clip.box = {(center - size / 2.0) / axis_scale, (center + size / 2.0) / axis_scale};
        clip.rotation = YawRotation::from_radians(rotation_radians, axis_scale.x / axis_scale.y);
    }

    glm::dvec3 get_rotated_normal(unsigned face) const {
        return YawRotation::from_radians(rotation_radians)(get_face_normal(face));
    }
    glm::dvec3 get_face_center(unsigned face) const {
        return center + get_rotated_normal(face) * (size[get_face_axis(face)] / 2);
    }
};

struct Handle {
    enum class Kind : std::uint8_t { move, resize, rotate };

    Kind kind = Kind::move;
    glm::dvec3 position{0};  ///< In source coordinates.
    unsigned face = 0;
};

std::vector<Handle> compute_handles(const RotatedBox& box, const Projector& projector) {
    constexpr unsigned top_face = 5;
    constexpr unsigned front_face = 2;
    constexpr double rotation_handle_offset_pixels = 36;
    std::vector<Handle> handles{{Handle::Kind::move, box.center / projector.get_axis_scale()}};
    for (unsigned face = 0; face < 6; ++face) {
        const glm::dvec3 position = box.get_face_center(face) / projector.get_axis_scale();
        // Omit the handle of a face perpendicular to the view direction: its drag axis projects to a point.
        if (std::abs(glm::dot(box.get_rotated_normal(face), projector.get_view_direction(position))) < 0.97)
            handles.push_back({Handle::Kind::resize, position, face});
    }
    const glm::dvec3 edge_midpoint = box.get_face_center(front_face) + box.get_face_center(top_face) - box.center;
    const glm::dvec3 rotation_handle_position =
        edge_midpoint +
        box.get_rotated_normal(front_face) *
            (rotation_handle_offset_pixels * projector.get_pixel_length(edge_midpoint / projector.get_axis_scale()));
    handles.push_back({Handle::Kind::rotate, rotation_handle_position / projector.get_axis_scale()});
    return handles;
}

/// `drag_start` and `drag_end` are handle positions in axis-scaled world coordinates. A resized edge is rounded to a
/// multiple of `step`.
RotatedBox apply_drag(RotatedBox box, const Handle& handle, const glm::dvec3& drag_start, const glm::dvec3& drag_end,
                      double step) {
    if (handle.kind == Handle::Kind::move) {
        box.center += drag_end - drag_start;
    } else if (handle.kind == Handle::Kind::rotate) {
        const auto compute_angle = [&](const glm::dvec3& point) {
            return std::atan2(point.y - box.center.y, point.x - box.center.x);
        };
        box.rotation_radians = glm::radians(
            std::round(2 * glm::degrees(box.rotation_radians + compute_angle(drag_end) - compute_angle(drag_start))) /
            2);
    } else {
        double& size = box.size[get_face_axis(handle.face)];
        const double size_delta =
            std::max(std::round((size + glm::dot(drag_end - drag_start, box.get_rotated_normal(handle.face))) / step),
                     1.0) *
                step -
            size;
        size += size_delta;
        box.center += box.get_rotated_normal(handle.face) * (size_delta / 2);
    }
    return box;
}

/// Returns the range along `axis` of the geometry in `frame` within `radius` of `point` along the other two axes.
Interval compute_local_height_range(const glm::dvec3& point, double radius, int axis, const Frame& frame) {
    const DrawList& draw_list = frame.opaque;
    Box column{point - radius, point + radius};
    column.min[axis] = Clip::unbounded_box.min[axis];
    column.max[axis] = Clip::unbounded_box.max[axis];
    Interval heights{point[axis], point[axis]};
    for (const std::vector<DrawItem>* items : {&draw_list.items, &draw_list.quads}) {
        for (const DrawItem& item : *items) {
            const PointBlock& block = *item.block;
            for (std::uint32_t i = 0; i < block.count && !column.intersect(block.bounds).empty(); ++i) {
                if (const glm::dvec3 position = block.grid.to_world(block.get_cell(i)); column.contains(position))
                    heights.expand(position[axis]);
            }
        }
    }
    for (const CutNode& fog_node : frame.fog.octants) {
        const VoxelBox& voxel_box = fog_node.block->fog.octant_bounds[fog_node.octant];
        const Box fog_bounds =
            voxel_box.empty()
                ? Box{}
                : OrientedBox::from_box(to_continuous_box(voxel_box), fog_node.block->local_to_world).get_bounds();
        if (!column.intersect(fog_bounds).empty()) heights.expand({fog_bounds.min[axis], fog_bounds.max[axis]});
    }
    return heights;
}

class BoxTool final : public Tool {
public:
    using Tool::Tool;

    std::string_view get_usage_hint() const override {
        return get_clip().has_box()
                   ? "Drag the white handle to move the box, a blue one to resize it, and the green one to rotate it."
                   : "Click the data to create a box there.";
    }

    std::string get_orientation_note() const override {
        return make_shape_note(" The box follows the data's axes and rotates about Z, which is not vertical here.");
    }

    void on_click(const glm::dvec2& pixel) override {
        const std::optional<glm::dvec3> point = get_clip().has_box() ? std::nullopt : snap_to_clip_point(pixel);
        if (!point) return;
        const Projector projector = get_projector();
        const int axis = get_vertical_axis();
        glm::dvec3 plan_size = compute_data_bounds(get_scene()).size() * projector.get_axis_scale();
        plan_size[axis] = 0;
        const double max_width = glm::length(plan_size) / 3;
        const double width = round_down_to_step(std::max(
            std::min(projector.get_pixel_length(*point) * projector.get_viewport_size().y / 2, max_width), 1e-6));
        RotatedBox box{*point * projector.get_axis_scale(), glm::dvec3(width)};
        Interval heights =
            compute_local_height_range(box.center, width / 2, axis, get_context().viewport.build_frame());
        const double margin = heights.get_length() / 10 + width / 50;
        heights = {heights.low - margin, heights.high + margin};
        box.center[axis] = heights.get_midpoint();
        box.size[axis] = heights.get_length();
        set_box(box);
        ensure_vertical_handles_visible();
    }

    bool on_press(const glm::dvec2& pixel) override {
        const std::optional<Handle> handle = find_handle(pixel);
        const std::optional<glm::dvec3> start_position =
            handle ? intersect_drag_plane(*handle, get_box(), pixel) : std::nullopt;
        if (start_position) drag_state_ = {*handle, get_box(), *start_position};
        return start_position.has_value();
    }

    void on_drag(const glm::dvec2& pixel) override {
        if (const std::optional<glm::dvec3> drag_end =
                intersect_drag_plane(drag_state_.handle, drag_state_.box, pixel)) {
            set_box(apply_drag(drag_state_.box, drag_state_.handle, drag_state_.start_position, *drag_end,
                               round_down_to_step(get_projector().get_pixel_length(drag_state_.handle.position))));
        }
    }

    void draw_annotations(const AnnotationRenderer& annotations,
                          const std::optional<glm::dvec2>& pointer_position) override {
        if (!get_clip().has_box()) return;
        for (unsigned corner = 0; corner < 8; ++corner) {
            for (const unsigned axis_bit : {1U, 2U, 4U}) {
                if ((corner & axis_bit) == 0) {
                    annotations.draw_path(
                        std::array{get_clip().get_box_corner(corner), get_clip().get_box_corner(corner | axis_bit)},
                        false, clip_color);
                }
            }
        }
        const std::vector<Handle> handles = compute_handles(get_box(), annotations.projector);
        annotations.draw_path(
            std::array{(get_clip().get_box_corner(1) + get_clip().get_box_corner(5)) / 2.0, handles.back().position},
            false, rotation_handle_color);
        constexpr std::array colors{make_color(0xffffff), clip_color, rotation_handle_color};
        const std::optional<Handle> hovered_handle = pointer_position ? find_handle(*pointer_position) : std::nullopt;
        for (const Handle& handle : handles) {
            annotations.draw_point(handle.position, colors[static_cast<std::size_t>(handle.kind)],
                                   hovered_handle && hovered_handle->position == handle.position ? 8 : 6);
        }
    }

    void draw_panel(LayoutArea& layout_area, const ActionRunner& run_action) override {
        if (!get_clip().has_box()) return;
        begin_side_panel("Clip box", layout_area);
        RotatedBox edited_box = get_box();
        bool has_changed = false;
        const std::array size_names = is_z_vertical() ? std::array{"Length", "Width", "Height"}
                                                      : std::array{"Size in X", "Size in Y", "Size in Z"};
        for (int axis = 0; const char* name : size_names) {
            const WidgetScope scope(name);
            draw_field_label(name, from_em(9));
            has_changed |= draw_number_field("##size", edited_box.size[axis] =
                                                           round_to_significant_digits(edited_box.size[axis], 7)) &&
                           edited_box.size[axis] > 0;
            ++axis;
        }
        draw_field_label(is_z_vertical() ? "Rotation (°)" : "Z rotation (°)", from_em(9));
        if (double degrees = glm::degrees(edited_box.rotation_radians); draw_number_field("##rotation", degrees)) {
            edited_box.rotation_radians = glm::radians(degrees);
            has_changed = true;
        }
        if (has_changed) set_box(edited_box);
        const auto remove_box = [](Clip& clip) {
            clip.box = Clip::unbounded_box;
            clip.rotation = {};
        };
        draw_clip_controls(get_document(), remove_box, run_action);
        end_side_panel(layout_area);
    }

private:
    struct DragState {
        Handle handle;
        RotatedBox box;
        glm::dvec3 start_position{0};
    };

    int get_vertical_axis() const { return get_coordinate_index(get_scene().get_up_axis()); }

    /// Moves the camera back until the top and bottom handles are visible and not covered by the toolbar.
    void ensure_vertical_handles_visible() const {
        glm::dvec3 vertical_offset(0);
        vertical_offset[get_vertical_axis()] = 0.7 * get_box().size[get_vertical_axis()];
        const RenderRequest request = get_context().viewport.make_request();
        Camera camera = request.camera;
        camera.fit_distance(std::array{get_box().center + vertical_offset, get_box().center - vertical_offset},
                            request.get_projection(), request.size);
        if (camera.distance > request.camera.distance)
            get_context().viewport.get_camera_controller().animate_to_camera(camera);
    }

    RotatedBox get_box() const { return RotatedBox::from_clip(get_clip(), get_projector().get_axis_scale()); }

    void set_box(const RotatedBox& box) const {
        Clip clip = get_clip();
        box.write_clip(clip, get_scene().get_axis_scale());
        get_document().execute(SetClip{std::move(clip)});
    }

    std::optional<Handle> find_handle(const glm::dvec2& pixel) const {
        if (!get_clip().has_box()) return std::nullopt;
        const Projector projector = get_projector();
        const auto compute_pixel_distance = [&](const Handle& handle) {
            return glm::distance(projector.project(handle.position).value_or(glm::dvec2(-1e9)), pixel);
        };
        const Handle nearest_handle =
            std::ranges::min(compute_handles(get_box(), projector), {}, compute_pixel_distance);
        return compute_pixel_distance(nearest_handle) <= pick_radius_pixels + 3 ? std::optional(nearest_handle)
                                                                                : std::nullopt;
    }

    /// Intersects the ray through `pixel` with the drag plane of `handle`. The result is in axis-scaled world
    /// coordinates.
    std::optional<glm::dvec3> intersect_drag_plane(const Handle& handle, const RotatedBox& box,
                                                   const glm::dvec2& pixel) const {
        const Projector projector = get_projector();
        const glm::dvec3 view_direction = projector.get_view_direction(handle.position);
        const glm::dvec3 face_normal = box.get_rotated_normal(handle.face);
        const glm::dvec3 plane_normal =
            handle.kind == Handle::Kind::move ? get_scene().get_level_axes()[2] : glm::dvec3(0, 0, 1);
        const std::optional<glm::dvec3> position =
            handle.kind == Handle::Kind::resize
                ? projector.intersect_plane(pixel, handle.position,
                                            view_direction - face_normal * glm::dot(view_direction, face_normal))
                : projector.unproject_near_point(pixel, handle.position, plane_normal);
        return position ? std::optional(*position * projector.get_axis_scale()) : std::nullopt;
    }

    DragState drag_state_;
};

}  // namespace

ToolDescriptor make_box_tool() {
    return {"box", "Box", "X", "Clips to a box", make_tool<BoxTool>, [](const Clip& clip) { return clip.has_box(); },
            true};
}

}  // namespace cairn
