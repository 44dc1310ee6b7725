#pragma once

#include "renderer/camera.h"

namespace cairn {

/// The widths of the borders of a view that panels cover, in device pixels.
struct PanelMargins {
    glm::ivec2 bottom_left{0};
    glm::ivec2 top_right{0};

    bool operator==(const PanelMargins&) const = default;
};

/// The part of a view that no panel covers, in device pixels from the bottom left.
struct FreeArea {
    glm::dvec2 center{0};
    glm::ivec2 size{1};

    /// Ignores `margins` on an axis where they leave less than a quarter of `view_size`.
    static FreeArea from_margins(const PanelMargins& margins, const glm::ivec2& view_size);
};

/// Sets the target and the distance of `camera` so that `points`, which must not be empty, fill `area`.
void fit_points_to_area(Camera& camera, std::span<const glm::dvec3> points, const Projection& projection,
                        const glm::ivec2& view_size, const FreeArea& area);

/// Returns false if the convex hull of `points` is outside `view`, or covers only a few pixels.
bool is_visible_in_view(std::span<const glm::dvec3> points, const View& view);

}  // namespace cairn
