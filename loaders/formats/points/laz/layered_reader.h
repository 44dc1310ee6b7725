#pragma once

#include "loaders/formats/points/las/las_header.h"
#include "loaders/io/file/input.h"
#include "octree/reader/point_reader.h"

namespace cairn {

/// Creates a reader for point formats 6 and above, whose chunks store their own size. Chunks are located sequentially,
/// so no chunk table is needed and the chunk size may vary.
PointReaderPtr read_layered_laz(InputPtr input, PointReader::Description description, LasHeader header,
                                const TaskContext& task);

}  // namespace cairn
