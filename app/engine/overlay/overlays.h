#pragma once

#include "app/engine/overlay/annotation_renderer.h"
#include "renderer/color/legend.h"
#include "renderer/frame.h"

namespace cairn {

/// The overlays enabled by the settings of a `RenderRequest`. Holds no reference to the scene.
struct Overlays {
    /// `frame` is used only for the scale bar in a perspective projection.
    Overlays(const RenderRequest& request, const Scene& scene, const Frame& frame,
             std::vector<EvaluatedMeasurement> measurements, std::vector<glm::dvec3> profile_line);

    /// The legend, axes and scale bar are laid out in a row whose bottom-left corner is `row_start`.
    void draw(OverlayPainter& painter, const glm::dvec2& row_start) const;

    RenderRequest request;
    Projector projector;
    DistanceMetric metric;
    std::optional<Legend> legend;
    std::vector<EvaluatedMeasurement> measurements;
    std::vector<glm::dvec3> profile_line;
};

/// Returns the factor by which overlays are enlarged in an image of `size`, so that they cover the same fraction of any
/// image that is larger than the default one.
double compute_overlay_scale(const glm::ivec2& size);

}  // namespace cairn
