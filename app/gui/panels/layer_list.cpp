#include "app/engine/document/document.h"
#include "app/gui/panels/panels.h"
#include "app/gui/state/camera_controller.h"
#include "app/gui/widgets/widgets.h"
#include "loaders/io/file_system.h"

namespace cairn {
namespace {

std::string format_layer_summary(const Layer& layer) {
    if (layer.state == LayerState::deferred) return "";
    if (!layer.tree) return layer.is_opening() ? "opening" : "failed";
    if (layer.is_overview()) return "overview";
    const std::optional<std::uint64_t>& point_count = layer.tree->get_info().point_count;
    if (point_count == 0) return fmt::format("no {}", layer.tree->get_info().traits.element_name);
    return point_count ? format_count(*point_count) : "";
}

/// Returns true if `layer` should be closed.
bool draw_layer_row(const Layer& layer, Document& document, CameraController& camera_controller, LayerDrafts& drafts) {
    if (bool is_visible = layer.is_visible; draw_checkbox("##visible", is_visible))
        document.execute(SetLayerVisibility{layer.id, is_visible});
    ImGui::SameLine();
    const std::string summary = format_layer_summary(layer);
    const float summary_width = ImGui::CalcTextSize(summary.c_str()).x + from_em(3);
    draw_label(elide_text(layer.get_name(), ImGui::GetContentRegionAvail().x - summary_width - from_em(0.5F)),
               layer.diagnostics.empty() ? theme::text : theme::danger);
    record_widget("name");
    if (ImGui::IsItemClicked() && layer.tree) {
        camera_controller.fit_to_points(layer.compute_framing_points(), camera_controller.get_camera().orientation);
    }
    draw_tooltip(redact_credentials(layer.uris.front()) + (layer.tree ? "\nClick to fit the view to this layer" : ""));
    align_right(summary_width);
    draw_label(summary, theme::muted);
    if (layer.tree) draw_layer_menu(layer, document, drafts);
    return draw_close_button(ImGui::GetFrameHeight());
}

}  // namespace

void draw_layer_list(Document& document, CameraController& camera_controller, LayerDrafts& drafts) {
    if (!draw_section_header("Layers", true)) return;
    std::optional<CloseLayer> close_command;
    for (std::size_t index = 0; const Layer& layer : document.get_scene().get_layers()) {
        const WidgetScope scope("layer", index++, layer.id);
        if (draw_layer_row(layer, document, camera_controller, drafts)) close_command = CloseLayer{layer.id};
    }
    if (close_command) document.execute(*close_command);
}

}  // namespace cairn
