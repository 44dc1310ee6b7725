#pragma once

#include "app/engine/overlay/overlay_painter.h"
#include "app/engine/overlay/projector.h"
#include "octree/measure/measurement.h"

namespace cairn {

inline constexpr Color profile_color = make_color(0xff8ad8);

/// Draws annotations, given in source coordinates, over the image, outlined so that they are legible on any background.
struct AnnotationRenderer {
    OverlayPainter& painter;
    const Projector& projector;

    void draw_path(std::span<const glm::dvec3> points, bool is_closed, const Color& color) const;
    void draw_point(const glm::dvec3& point, const Color& color, double radius = 3.5) const;

    /// Labels are drawn last and are offset to avoid overlapping each other.
    void draw_measurements(std::span<const EvaluatedMeasurement> results, const DistanceMetric& metric) const;
};

void draw_label_background(OverlayPainter& painter, const glm::dvec2& corner, const glm::dvec2& size);

}  // namespace cairn
