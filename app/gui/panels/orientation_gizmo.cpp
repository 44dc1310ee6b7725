#include "app/engine/scene/scene.h"
#include "app/gui/panels/panels.h"
#include "app/gui/state/camera_controller.h"
#include "app/gui/widgets/widgets.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace cairn {
namespace {

constexpr float min_gizmo_radius_em = 2.5F;
constexpr float max_gizmo_radius_em = 3.25F;
constexpr float handle_radius_em = 0.625F;
constexpr std::array<std::uint32_t, 3> gizmo_axis_colors{0xff7a70, 0x7ddc7a, 0x74b4ff};

/// One end of an axis.
struct AxisHandle {
    std::size_t axis = 0;
    bool is_positive = true;
    glm::dvec3 direction{0};  ///< In scene space.
    glm::dvec2 center{0};
    double depth = 0;  ///< From -1, pointing at the viewer, to 1.

    std::string get_name() const { return {is_positive ? '+' : '-', "XYZ"[axis]}; }
};

/// Returns the handles from back to front. The columns of `data_axes` are in scene space.
std::vector<AxisHandle> make_axis_handles(const Camera& camera, const glm::dmat3& data_axes, const glm::dvec2& center,
                                          double axis_length) {
    const View view = camera.make_view({}, {1, 1});
    std::vector<AxisHandle> handles;
    for (const int axis : {0, 1, 2}) {
        for (const double sign : {1.0, -1.0}) {
            const glm::dvec3 direction = data_axes[axis] * sign;
            const glm::dvec2 offset(glm::dot(direction, view.right), -glm::dot(direction, view.up));
            handles.push_back({static_cast<std::size_t>(axis), sign > 0, direction, center + offset * axis_length,
                               glm::dot(direction, view.forward)});
        }
    }
    std::ranges::stable_sort(handles, std::greater{}, &AxisHandle::depth);
    return handles;
}

void draw_axis_handle(const AxisHandle& handle, const glm::dvec2& gizmo_center, bool is_hovered) {
    ImDrawList& draw_list = *ImGui::GetWindowDrawList();
    const std::uint32_t rgb = gizmo_axis_colors[handle.axis];
    const float opacity = is_hovered ? 1 : static_cast<float>(std::min(1 - 0.35 * handle.depth, 1.0));
    // A negative handle that points at the viewer hides the label of the positive one.
    const bool has_label = handle.is_positive || is_hovered || handle.depth < -0.95;
    const float radius = from_em(handle_radius_em) * (has_label ? 1 : 0.6F);
    const float line_width = from_em(1) / 8;
    const ImVec2 center = to_imvec2(handle.center);
    if (handle.is_positive) {
        // Compensates for the half-pixel offset that `AddLine` applies.
        draw_list.AddLine(to_imvec2(gizmo_center - 0.5), to_imvec2(handle.center - 0.5), pack_color(rgb, opacity),
                          line_width);
    }
    constexpr int segment_count = 32;
    draw_list.AddCircleFilled(center, radius, pack_color(theme::surface), segment_count);
    draw_list.AddCircleFilled(center, radius, pack_color(rgb, has_label ? opacity : 0.25F), segment_count);
    if (is_hovered || !has_label) {
        draw_list.AddCircle(center, radius, is_hovered ? pack_color(theme::text) : pack_color(rgb, opacity),
                            segment_count, is_hovered ? line_width : line_width * 0.7F);
    }
    if (has_label) {
        const std::string label = handle.get_name().substr(handle.is_positive ? 1 : 0);
        ImGui::PushFont(get_font(Typeface::bold));
        draw_list.AddText({std::round(center.x - measure_text_width(label) / 2), std::round(center.y - from_em(0.5F))},
                          pack_color(theme::surface), label.c_str());
        ImGui::PopFont();
    }
    record_widget(handle.get_name(), {center.x - radius, center.y - radius}, {2 * radius, 2 * radius});
}

/// Returns the orientation that looks at the data from the side of `handle`, or from the opposite side if `camera`
/// already does.
Orientation get_axis_orientation(const AxisHandle& handle, const Camera& camera) {
    constexpr double tolerance = 1e-6;
    glm::dvec3 forward = handle.direction * camera.level_axes * (handle.depth < tolerance - 1 ? 1.0 : -1.0);
    // Rounding errors must not determine the yaw of a vertical view.
    if (std::hypot(forward.x, forward.y) < tolerance) forward = {0, 0, forward.z};
    return Camera::from_eye_and_target(glm::dvec3(0), forward).orientation;
}

}  // namespace

void draw_orientation_gizmo(const Scene& scene, CameraController& camera_controller, const LayoutArea& layout_area) {
    const float area_size = std::min(layout_area.get_width(), layout_area.max_corner.y - layout_area.min_corner.y);
    const float radius =
        std::clamp(std::round(area_size / 8), from_em(min_gizmo_radius_em), from_em(max_gizmo_radius_em));
    if (area_size < 4 * radius) return;
    const double axis_length = radius - from_em(handle_radius_em + 0.3F);
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {0, 0});
    ImGui::PushStyleVar(ImGuiStyleVar_WindowBorderSize, 0);
    begin_panel("gizmo", layout_area, {1, 1}, 2 * radius,
                ImGuiWindowFlags_NoBackground | ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoBringToFrontOnFocus);
    ImGui::PopStyleVar(2);
    const bool is_released = draw_invisible_button("disk", {2 * radius, 2 * radius});
    const ImGuiIO& io = ImGui::GetIO();
    const bool is_held = ImGui::IsItemActive() || ImGui::IsItemDeactivated();
    const bool is_dragged = is_held && io.MouseDragMaxDistanceSqr[0] > from_em(0.25F) * from_em(0.25F);
    const glm::dvec2 center(ImGui::GetItemRectMin().x + radius, ImGui::GetItemRectMin().y + radius);

    const Camera camera = camera_controller.get_camera();
    const std::vector<Tree*> trees = scene.get_visible_trees();
    const std::vector<AxisHandle> handles =
        make_axis_handles(camera, trees.empty() ? glm::dmat3(1) : trees.front()->get_rotation(), center, axis_length);
    const AxisHandle* hovered_handle = nullptr;
    for (const AxisHandle& handle : handles) {
        if (ImGui::IsItemHovered() && !is_dragged &&
            glm::distance(handle.center, glm::dvec2(io.MousePos.x, io.MousePos.y)) <= from_em(handle_radius_em))
            hovered_handle = &handle;
    }

    constexpr int segment_count = 64;
    ImGui::GetWindowDrawList()->AddCircleFilled(
        to_imvec2(center), radius - 1,
        ImGui::IsItemHovered() || is_held ? pack_color(theme::control) : pack_color(theme::surface, 0.8F),
        segment_count);
    for (const AxisHandle& handle : handles) draw_axis_handle(handle, center, &handle == hovered_handle);

    if (is_dragged) {
        const double radians_per_pixel = 1 / axis_length;
        camera_controller.turn_by({-io.MouseDelta.x * radians_per_pixel, -io.MouseDelta.y * radians_per_pixel});
    } else if (is_released && hovered_handle != nullptr) {
        camera_controller.turn_to(get_axis_orientation(*hovered_handle, camera));
    }
    ImGui::End();
}

}  // namespace cairn
