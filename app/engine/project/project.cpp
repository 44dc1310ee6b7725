#include "app/engine/project/project.h"

namespace cairn {

std::optional<ProfileLine> Markup::get_profile() const {
    if (profile_line.empty()) return std::nullopt;
    return ProfileLine{{profile_line.begin(), profile_line.end()}, profile_width};
}

std::vector<Camera> Markup::get_view_cameras(const Scene& scene) const {
    std::vector<Camera> cameras(views.size());
    std::ranges::transform(views, cameras.begin(), [&](const NamedView& view) {
        return view.viewpoint.to_scene_space(scene).make_camera({}, {}, {});
    });
    return cameras;
}

std::vector<std::vector<std::string>> Project::get_visible_layer_uris() const {
    std::vector<std::vector<std::string>> layer_uris;
    for (const LayerEntry& layer : layers) {
        if (layer.is_visible) layer_uris.push_back(layer.uris);
    }
    return layer_uris;
}

ReadOptions Project::get_common_read_options() const {
    const auto first_visible_layer = std::ranges::find(layers, true, &LayerEntry::is_visible);
    if (first_visible_layer == layers.end())
        throw_error(DiagnosticCode::incompatible, "the project has no visible layer");
    if (std::ranges::any_of(layers, [&](const LayerEntry& layer) {
            return layer.is_visible && layer.read_options != first_visible_layer->read_options;
        })) {
        throw_error(
            DiagnosticCode::incompatible,
            "the visible layers differ in columns, grid or voxel_size; show only layers with equal read options");
    }
    return first_visible_layer->read_options;
}

std::vector<std::string> Project::get_all_uris() const {
    std::vector<std::vector<std::string>> layer_uris(layers.size());
    std::ranges::transform(layers, layer_uris.begin(), &LayerEntry::uris);
    return flatten_layers(layer_uris);
}

}  // namespace cairn
