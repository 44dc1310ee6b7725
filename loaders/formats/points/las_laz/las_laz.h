#pragma once

#include "loaders/formats/common/format.h"

// LAS and LAZ share one header, which states whether the records are compressed.
namespace cairn {

Format make_las_format();

/// Decodes all points of an in-memory LAS or LAZ file, using the header in `file`.
PointBatch decode_las_file(const Bytes& file, const AttributeSelection& requested_attributes);

}  // namespace cairn
