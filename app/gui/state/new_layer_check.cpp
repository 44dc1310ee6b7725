#include "app/gui/state/new_layer_check.h"

#include "app/engine/scene/scene.h"
#include "app/gui/state/ui_state.h"
#include "app/gui/state/view_framing.h"

#include <fmt/core.h>

namespace cairn {
namespace {

bool is_out_of_view(const Layer& layer, const View& view) {
    return layer.is_visible && layer.tree && layer.tree->get_info().point_count != 0 &&
           !is_visible_in_view(layer.compute_framing_points(), view);
}

void notify_out_of_view(const std::vector<std::string>& names, NotificationList& notifications) {
    if (names.empty()) return;
    const std::string subject = names.size() == 1
                                    ? names.front() + " is"
                                    : fmt::format("{} and {} more layers are", names.front(), names.size() - 1);
    notifications.add(make_status_message(
        subject + " out of view. Click a layer's name in the sidebar to go to it, or press Enter to fit all layers."));
}

}  // namespace

void check_new_layers(const Scene& scene, const View& view, UiState& ui_state) {
    std::optional<std::uint64_t>& first_layer_id = ui_state.requests.first_new_layer_id;
    if (!first_layer_id) return;
    std::vector<std::string> names;
    for (const Layer& layer : scene.get_layers()) {
        if (layer.id < *first_layer_id || !layer.is_visible) continue;
        if (layer.state == LayerState::opening) return;
        if (is_out_of_view(layer, view)) names.push_back(layer.get_name());
    }
    first_layer_id.reset();
    notify_out_of_view(names, ui_state.notifications);
}

void check_rotated_layers(const Scene& scene, const View& view, UiState& ui_state) {
    std::vector<std::string> names;
    for (const Layer& layer : scene.get_layers()) {
        const std::optional<UpAxis> up_axis = layer.get_up_axis();
        if (!up_axis) continue;
        UpAxis& previous_up_axis = ui_state.layer_up_axes.try_emplace(layer.id, *up_axis).first->second;
        if (std::exchange(previous_up_axis, *up_axis) != *up_axis && is_out_of_view(layer, view))
            names.push_back(layer.get_name());
    }
    notify_out_of_view(names, ui_state.notifications);
}

}  // namespace cairn
