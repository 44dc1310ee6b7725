#include "app/engine/scene/scene_orientation.h"

#include <glm/matrix.hpp>

namespace cairn {

UpAxis detect_up_axis(const TreeInfo& info) {
    // In meters. No projected data has a z beyond `min_undeclared_z`.
    constexpr double min_undeclared_z = 100'000;
    constexpr double max_undeclared_height = 10'000;
    constexpr double max_declared_height = 1'000'000;
    const glm::dvec3 center = info.get_inlier_center();
    const double height = std::abs(compute_height(UpAxis::geocentric, center));
    const UpAxis stated_up_axis = info.coordinate_system.up_axis;
    // Data that surrounds the Earth has no single horizontal plane.
    if (stated_up_axis == UpAxis::geocentric) return height < max_declared_height ? UpAxis::geocentric : UpAxis::z;
    return height < max_undeclared_height && std::abs(center.z) > min_undeclared_z ? UpAxis::geocentric
                                                                                   : stated_up_axis;
}

SceneOrientation SceneOrientation::from_layers(const std::list<Layer>& layers) {
    SceneOrientation orientation;
    for (const Layer& layer : layers) {
        if (!orientation.up_axis) orientation.up_axis = layer.get_up_axis();
        if (layer.get_up_axis() != UpAxis::geocentric) continue;
        const Tree& latest_tree = layer.pending_tree ? *layer.pending_tree : *layer.tree;
        orientation.geocentric_axes =
            compute_level_axes(UpAxis::geocentric, latest_tree.get_info().get_inlier_center());
        break;
    }
    return orientation;
}

glm::dmat3 SceneOrientation::get_level_axes(UpAxis layer_up_axis) const {
    return layer_up_axis == UpAxis::geocentric ? geocentric_axes : compute_level_axes(layer_up_axis, {});
}

void SceneOrientation::orient_layer(Layer& layer) const {
    if (!layer.tree) return;
    const UpAxis layer_up_axis = layer.get_up_axis().value_or(UpAxis::z);
    const glm::dmat3 layer_axes = get_level_axes(layer_up_axis);
    // A rotation about the Earth's center would move geocentric data by thousands of kilometers.
    const bool is_aligned = layer_up_axis == up_axis || layer.detected_up_axis == UpAxis::geocentric;
    const glm::dmat3 rotation = is_aligned ? glm::dmat3(1) : get_level_axes() * glm::transpose(layer_axes);
    // Each geocentric tree measures elevation along the ellipsoid's normal at its own center.
    const auto orient_tree = [&](Tree& tree) {
        tree.set_orientation(compute_level_axes(layer_up_axis, tree.get_info().get_inlier_center())[2], rotation);
    };
    orient_tree(*layer.tree);
    if (layer.pending_tree) orient_tree(*layer.pending_tree);
}

}  // namespace cairn
