#pragma once

#include "app/engine/scene/render_request.h"
#include "octree/select/selection.h"

#include <functional>

namespace cairn {

struct LoadStepOptions {
    /// Optional. Called after completed loads are applied and before nodes are selected. May modify the camera, size
    /// and budget of the request.
    std::function<void()> update_camera{};
    /// Optional. A view whose nodes are loaded as well, such as that of a pending screenshot.
    const RenderRequest* secondary_request = nullptr;
    bool retries_outages = false;
    /// If true, a step neither calls `update_camera` nor requests nodes while a layer is opening and has no tree. The
    /// camera and the budget depend on all layers, so earlier fetches could be wasted.
    bool waits_for_all_trees = false;
    /// If false, a step only advances the opening of layers, and its selection is empty.
    bool loads_nodes = true;
};

/// Applies completed loads, selects the nodes for `request`, and requests the missing ones. Also loads each layer's
/// `pending_tree`, and promotes it once it is ready. Never blocks. The result is valid until `scene` is modified.
Selection run_load_step(Scene& scene, const RenderRequest& request, const LoadStepOptions& options);

/// Repeats `run_load_step` after each completed load until `is_done` returns true. Returns the last selection.
/// `is_done` must return true at the latest when nothing is pending.
Selection run_until(Scene& scene, const RenderRequest& request, const LoadStepOptions& options,
                    const std::function<bool(const Selection&)>& is_done);

/// Selects the nodes for `request` without loading any.
Selection select_scene_nodes(const RenderRequest& request, Scene& scene);

}  // namespace cairn
