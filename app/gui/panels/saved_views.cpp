#include "app/engine/document/document.h"
#include "app/gui/panels/panels.h"
#include "app/gui/state/camera_controller.h"
#include "app/gui/state/screenshot_options.h"
#include "app/gui/widgets/widgets.h"

namespace cairn {

void draw_saved_views(Document& document, CameraController& camera_controller, ScreenshotOptions& screenshot_options,
                      const ActionRunner& run_action) {
    if (!draw_section_header("Views", false)) return;
    Markup markup = document.get_markup();
    std::vector<NamedView>& views = markup.views;
    for (std::size_t i = 0; i < views.size(); ++i) {
        const WidgetScope scope("view", i);
        if (draw_button("Go")) {
            camera_controller.animate_to_camera(markup.get_view_cameras(document.get_scene())[i]);
            Settings settings = document.get_settings();
            settings.is_orthographic = views[i].is_orthographic;
            document.execute(SetSettings{std::move(settings)});
        }
        ImGui::SameLine();
        ImGui::SetNextItemWidth(-from_em(1.5F));
        draw_text_field("##name", views[i].name, "", ImGuiInputTextFlags_AutoSelectAll);
        if (draw_close_button(ImGui::GetFrameHeight())) views.erase(views.begin() + static_cast<std::ptrdiff_t>(i));
    }
    if (draw_button("Save this view", {-1, 0})) {
        views.push_back({make_unique_name("View", views),
                         Viewpoint::from_camera(camera_controller.get_camera(), document.get_scene()),
                         document.get_settings().is_orthographic});
    }
    document.execute(SetMarkup{std::move(markup)});

    draw_field_label("Frames to write", from_em(4));
    if (double frame_count = screenshot_options.frame_count; draw_number_field("##frames", frame_count))
        screenshot_options.frame_count = static_cast<int>(std::clamp(frame_count, 2.0, 1e6));
    const ImVec2 button_size(get_half_width(), 0);
    if (draw_button("Turntable…", button_size)) run_action("turntable");
    draw_tooltip("One revolution around the center of the view, as numbered images");
    ImGui::SameLine();
    if (draw_button("Fly-through…", button_size)) run_action("fly-through");
    draw_tooltip("A camera path through the saved views, as numbered images");
}

}  // namespace cairn
