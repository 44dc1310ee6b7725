#pragma once

#include "loaders/formats/common/point_writer.h"

namespace cairn {

/// Writes binary PLY with float64 positions.
std::unique_ptr<PointWriter> make_ply_writer(const WriterContext& context);

}  // namespace cairn
