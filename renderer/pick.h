#pragma once

#include "renderer/frame.h"

namespace cairn {

struct PickHit {
    const Tree* tree = nullptr;
    const TreeStyle* style = nullptr;
    const Node* node = nullptr;
    glm::dvec3 position{0};  ///< The point's position or the voxel face's center, in tree coordinates.
    glm::ivec3 cell{0};      ///< As in `ElementLocation`.
};

/// Returns the point or voxel that `frame` displays at `pixel`, for any rasterizer, or else the closest point within
/// `radius` pixels. In fog, returns the voxel at which the ray accumulates half of its total opacity. No tree may have
/// been modified since `frame` was built.
std::optional<PickHit> pick_pixel(const Frame& frame, const glm::ivec2& pixel, int radius);

/// Like `pick_pixel`, but prefers a point within `radius` / 3 that is much nearer to the camera. A click just beside a
/// roof edge or a wire thus does not pick the ground behind it. It never snaps to an isolated point, such as noise.
std::optional<PickHit> pick_with_edge_snapping(const Frame& frame, const glm::ivec2& pixel, int radius);

/// Returns the position of the opaque surface at the center of `pixel`, or else of the closest covered pixel within
/// `radius` pixels. Accesses no tree, so `frame` may be outdated.
std::optional<glm::dvec3> pick_surface_position(const Frame& frame, const glm::ivec2& pixel, int radius);

/// Returns the depth of the geometry at or near the image center, or nullopt if there is none.
std::optional<double> pick_center_depth(const Frame& frame);

}  // namespace cairn
