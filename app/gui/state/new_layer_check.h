#pragma once

#include "octree/select/view.h"

namespace cairn {

class Scene;
struct UiState;

/// Once the layers from `PendingRequests::first_new_layer_id` on are open, adds a notification if `view` does not show
/// some of them.
void check_new_layers(const Scene& scene, const View& view, UiState& ui_state);

/// Adds the same notification for the layers whose up axis has changed since the last call.
void check_rotated_layers(const Scene& scene, const View& view, UiState& ui_state);

}  // namespace cairn
