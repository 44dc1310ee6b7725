#pragma once

#include "octree/points/point_block.h"

#include <vector>

namespace cairn {

/// Returns the indices of the points of `block` whose RGB of zero denotes a missing color rather than black: those in a
/// large connected area of zeros, or at its border.
std::vector<std::uint32_t> find_missing_colors(const PointBlock& block);

}  // namespace cairn
