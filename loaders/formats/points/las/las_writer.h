#pragma once

#include "loaders/formats/common/point_writer.h"

namespace cairn {

/// Writes LAS 1.4 in the point format that best matches the attributes. Non-standard attributes are written as extra
/// bytes.
std::unique_ptr<PointWriter> make_las_writer(const WriterContext& context);

}  // namespace cairn
