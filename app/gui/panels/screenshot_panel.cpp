#include "app/gui/panels/panels.h"
#include "app/gui/state/ui_state.h"
#include "app/gui/state/viewport.h"
#include "app/gui/widgets/widgets.h"
#include "app/images/plan_view.h"

#include <algorithm>

namespace cairn {
namespace {

void draw_plan_view_options(Viewport& viewport, ScreenshotOptions& options, const ActionRunner& run_action) {
    const RenderRequest live_request = viewport.make_request();
    if (bool is_checked = options.is_georeferenced && is_plan_view(live_request);
        draw_checkbox("Top view to scale, with a world file", is_checked)) {
        options.is_georeferenced = is_checked;
        if (is_checked) run_action("plan");
    }
    if (!options.is_georeferenced || !is_plan_view(live_request)) return;
    draw_field_label("Pixel size", from_em(9));
    double pixel_size = round_to_significant_digits(1 / options.make_request(live_request).get_view().focal_pixels, 5);
    if (!draw_number_field("##pixel size", pixel_size) || !(pixel_size > 0)) return;
    // Zoom the camera to compensate for truncating `options.width` to an integer.
    options.width = static_cast<int>(std::clamp(live_request.size.x / live_request.get_view().focal_pixels / pixel_size,
                                                1.0, double{max_image_dimension}));
    Camera camera = live_request.camera;
    camera.distance *= pixel_size * options.make_request(live_request).get_view().focal_pixels;
    viewport.get_camera_controller().animate_to_camera(camera);
}

}  // namespace

void draw_screenshot_panel(const Scene& scene, Viewport& viewport, ScreenshotOptions& options, PanelVisibility& panels,
                           const ActionRunner& run_action) {
    const RenderRequest live_request = viewport.make_request();
    const int view_width = live_request.size.x;
    const glm::ivec2 image_size = options.make_request(live_request).size;

    begin_panel("screenshot", LayoutArea::from_viewport(), {0.5F, 0.4F}, from_em(22));
    draw_label("Export screenshot", theme::text, Typeface::bold);
    if (draw_close_button(from_em(1))) panels.is_screenshot_panel_visible = false;

    ImGui::AlignTextToFramePadding();
    draw_label("Width", theme::muted);
    align_right(from_em(9));
    ImGui::SetNextItemWidth(from_em(4.2F));
    if (int width = image_size.x; ImGui::InputInt("##width", &width, 0))
        options.width = std::clamp(width, 1, max_image_dimension);
    record_widget("width");
    draw_right_label(fmt::format("× {} px", image_size.y), theme::muted);
    for (const int factor : {1, 2, 4, 8}) {
        const int width = std::min(view_width * factor, max_image_dimension);
        if (factor > 1) ImGui::SameLine();
        if (draw_chip(fmt::format("{}× view", factor), image_size.x == width)) options.width = factor == 1 ? 0 : width;
    }
    ImGui::Dummy({});
    for (const auto& [name, background] : {std::pair{"Transparent background", "transparent"}, {"White", "#ffffff"}}) {
        if (bool is_checked = options.background == background; draw_checkbox(name, is_checked))
            options.background = is_checked ? background : "";
        ImGui::SameLine(0, from_em(1.5F));
    }
    ImGui::NewLine();
    if (can_georeference(scene)) draw_plan_view_options(viewport, options, run_action);
    ImGui::Dummy({});

    const ImVec2 button_size(get_half_width(), from_em(2));
    const bool is_copy_pressed = draw_button("Copy", button_size);
    ImGui::SameLine();
    if (draw_primary_button("Save As…", button_size) || is_copy_pressed) {
        run_action(is_copy_pressed ? "copy-screenshot" : "save-screenshot-as");
        panels.is_screenshot_panel_visible = false;
    }
    ImGui::End();
}

}  // namespace cairn
