#pragma once

#include "octree/core/box.h"
#include "octree/query/clip.h"

#include <vector>

namespace cairn {

class Tree;

/// Returns the outline of the data, or the inlier bounds if outliers make the outline much larger, limited to `clip`.
/// The result is in tree coordinates, and tightens as the root and hierarchy pages load.
std::vector<glm::dvec3> compute_inlier_points(const Tree& tree, const Clip& clip);

/// Returns the points that the initial view must contain, in tree coordinates: the dense part of the data if it is
/// known and `clip` does not select another region, otherwise the result of `compute_inlier_points`.
std::vector<glm::dvec3> compute_framing_points(const Tree& tree, const Clip& clip = {});

}  // namespace cairn
