#pragma once

#include "loaders/io/file/input.h"
#include "octree/reader/point_reader.h"

namespace cairn {

/// Returns a reader for `record_count` fixed-size records starting at `offset`. If the file is truncated, the reader
/// has a diagnostic.
PointReaderPtr read_record_file(InputPtr input, PointReader::Description description, std::uint64_t offset,
                                std::uint64_t record_count, std::endian byte_order = std::endian::little);

}  // namespace cairn
