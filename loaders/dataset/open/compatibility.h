#pragma once

#include "octree/reader/point_reader.h"

namespace cairn {

/// Removes from `readers` those whose declared units or projection differ from those of the majority of points, since
/// their coordinates are not comparable. Returns one diagnostic per removed reader.
Diagnostics remove_incompatible_readers(std::vector<PointReaderPtr>& readers);

/// Heuristic for points without a CRS. Returns true if the coordinates are plausible only as longitude, latitude and
/// height.
bool has_geographic_coordinates(const PointReader& reader);

}  // namespace cairn
