#pragma once

#include "app/engine/scene/layer.h"

#include <list>

namespace cairn {

/// Returns the up axis that the format or coordinate system states. Also recognizes undeclared geocentric coordinates.
UpAxis detect_up_axis(const TreeInfo& info);

/// Returns true if `tree` is rotated upright, so that its coordinates differ from the scene's.
inline bool is_rotated(const Tree& tree) {
    return tree.get_rotation() != glm::dmat3(1);
}

/// Which way is up in a scene. A scene has the coordinates of its first layer whose up axis is known.
struct SceneOrientation {
    std::optional<UpAxis> up_axis;  ///< Unset if no layer's up axis is known.
    glm::dmat3 geocentric_axes{1};  ///< The level axes at the first geocentric layer, which all of them share.

    static SceneOrientation from_layers(const std::list<Layer>& layers);

    glm::dmat3 get_level_axes() const { return get_level_axes(up_axis.value_or(UpAxis::z)); }
    glm::dmat3 get_level_axes(UpAxis layer_up_axis) const;

    /// Sets the orientation of the trees of `layer`.
    void orient_layer(Layer& layer) const;
};

}  // namespace cairn
