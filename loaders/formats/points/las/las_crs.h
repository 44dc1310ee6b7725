#pragma once

#include "loaders/formats/points/las/las_header.h"
#include "octree/points/cloud_info.h"

namespace cairn {

/// Reads the coordinate system from the WKT VLR or the GeoTIFF keys.
CoordinateSystem read_las_coordinate_system(const LasHeader& header);

}  // namespace cairn
