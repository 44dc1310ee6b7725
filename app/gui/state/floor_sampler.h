#pragma once

#include "app/engine/scene/frame_builder.h"

#include <vector>

namespace cairn {

/// A vertical prism with a square base, and without a top or a bottom.
struct FloorColumn {
    glm::dvec3 center{0};  ///< In scene space.
    double half_width = 1;
    glm::dmat3 level_axes{1};
};

/// Returns the request for a small plan view of `column`, with the filter of `view_request`. The floor under the eye is
/// outside the main view, so its nodes are loaded and selected through this one.
RenderRequest make_floor_request(RenderRequest view_request, const FloorColumn& column);

/// Collects the resident points and voxel face centers that pass the filter.
class FloorSampler {
public:
    /// Returns the points in `column`, as coordinates along its `level_axes`.
    std::vector<glm::dvec3> collect_points(Scene& scene, const RenderRequest& view_request, const FloorColumn& column);

private:
    FrameBuilder frame_builder_;
};

}  // namespace cairn
