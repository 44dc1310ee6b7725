#pragma once

#include "app/engine/overlay/overlay_painter.h"
#include "app/gui/widgets/action_runner.h"
#include "octree/query/clip.h"

namespace cairn {

class Document;
class Scene;

inline constexpr Color clip_color = make_color(0x6fd3ff);

/// Returns the bounds of the visible layers in source coordinates, excluding height outliers.
Box compute_data_bounds(const Scene& scene);

/// Draws the controls shared by the panels of all clip tools. `remove_shape` removes the calling tool's shape from
/// the clip.
void draw_clip_controls(Document& document, void (*remove_shape)(Clip&), const ActionRunner& run_action);

}  // namespace cairn
