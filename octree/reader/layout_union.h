#pragma once

#include "octree/points/point_batch.h"

namespace cairn {

/// Returns a layout that can represent any record of `layouts` losslessly.
RecordLayout compute_layout_union(std::span<const RecordLayout> layouts);

}  // namespace cairn
