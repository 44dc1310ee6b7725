#pragma once

#include "octree/reader/point_reader.h"

namespace cairn {

/// Combines `readers`, which must not be empty, into one reader with the union of their attributes in lossless types.
/// Attributes that a reader lacks are zero-filled. Positions on a common quantization grid remain on that grid.
PointReaderPtr merge_readers(std::vector<PointReaderPtr> readers, const TaskContext& task);

}  // namespace cairn
