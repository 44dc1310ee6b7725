#pragma once

#include "octree/cloud/point_source.h"

namespace cairn {

/// Returns a synthetic 4 km by 4 km survey with 12.5 cm spacing. Nodes are generated deterministically on demand.
PointSourcePtr open_valley_demo();

}  // namespace cairn
