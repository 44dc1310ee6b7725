#pragma once

#include "loaders/formats/points/las/las_header.h"
#include "loaders/io/file/input.h"
#include "octree/reader/point_reader.h"

namespace cairn {

/// Creates a reader for uncompressed records. Corrects `header.point_count` if the file holds more or fewer records.
PointReaderPtr read_las(const InputPtr& input, PointReader::Description description, const LasHeader& header);

}  // namespace cairn
