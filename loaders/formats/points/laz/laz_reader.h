#pragma once

#include "loaders/formats/points/las/las_header.h"
#include "loaders/io/file/input.h"
#include "octree/reader/point_reader.h"

namespace cairn {

/// Creates a reader that decodes chunks in parallel if they can be located. A corrupt chunk is skipped entirely.
PointReaderPtr read_laz(InputPtr input, PointReader::Description description, LasHeader header,
                        const TaskContext& task);

}  // namespace cairn
