#pragma once

#include "octree/reader/point_reader.h"

namespace cairn {

/// Floating-point colors range either from 0 to 1 or over an integer range. Opens a reader with `make_reader`, and if a
/// sample is within [0, 1], reopens it with the color channels scaled by 255.
PointReaderPtr open_with_color_scale(RecordLayout layout,
                                     const std::function<PointReaderPtr(const RecordLayout&)>& make_reader);

}  // namespace cairn
