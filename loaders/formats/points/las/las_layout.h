#pragma once

#include "loaders/formats/points/las/las_header.h"
#include "loaders/formats/points/las/las_point_format.h"
#include "octree/points/point_batch.h"

namespace cairn {

/// Returns the layout of the point records, including extra bytes.
RecordLayout make_las_layout(const LasHeader& header);

}  // namespace cairn
