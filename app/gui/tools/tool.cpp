#include "app/gui/tools/tool.h"

#include "app/engine/scene/inspect.h"
#include "app/gui/state/notification_list.h"
#include "app/gui/widgets/widgets.h"

namespace cairn {

std::string Tool::get_hint() const {
    return std::string(get_usage_hint()) + get_orientation_note();
}

std::string Tool::make_shape_note(std::string_view z_axis_note) const {
    std::string note(is_z_vertical() ? "" : z_axis_note);
    if (get_scene().has_rotated_layers())
        note += " A layer with another up axis is cut in its own coordinates, not where the outline is drawn.";
    return note;
}

Projector Tool::get_projector() const {
    return {context_.viewport.make_request(), get_scene().get_axis_scale()};
}

std::optional<PickHit> Tool::find_hit(const glm::dvec2& pixel, PickFunction pick_function) const {
    const RenderRequest request = context_.viewport.make_request();
    const Frame frame = context_.viewport.build_frame();
    const glm::ivec2 device_pixel(glm::floor(pixel * request.pixel_scale));
    const std::optional<PickHit> hit = pick_function(frame, {device_pixel.x, request.size.y - 1 - device_pixel.y},
                                                     static_cast<int>(pick_radius_pixels * request.pixel_scale));
    // A node that is being reloaded may still contain points that the new filter or clip excludes.
    return hit && hit->style->needs_content(*hit->node) && hit->style->filter != PointFilter{} ? std::nullopt : hit;
}

std::optional<glm::dvec3> Tool::snap_to_point(const glm::dvec2& pixel) const {
    const std::optional<PickHit> hit = find_hit(pixel, pick_with_edge_snapping);
    return hit ? std::optional(to_markup_position(*hit->tree, hit->position)) : std::nullopt;
}

std::optional<glm::dvec3> Tool::snap_to_clip_point(const glm::dvec2& pixel) const {
    const std::optional<PickHit> hit = find_hit(pixel, pick_with_edge_snapping);
    if (!hit) return std::nullopt;
    if (!is_rotated(*hit->tree)) return get_source_position(*hit);
    context_.notifications.add(make_status_message(
        "The up axis of this layer differs from the first layer's. To clip it, open it on its own."));
    return std::nullopt;
}

void Tool::begin_side_panel(std::string_view title, const LayoutArea& layout_area) {
    begin_panel("tool", layout_area, {1, 0}, from_em(17));
    draw_label(title, theme::text, Typeface::bold);
}

void Tool::end_side_panel(LayoutArea& layout_area) {
    layout_area.reserve_top();
    ImGui::End();
}

}  // namespace cairn
