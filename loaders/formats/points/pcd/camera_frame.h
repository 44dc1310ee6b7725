#pragma once

#include "octree/reader/point_reader.h"

namespace cairn {

/// Returns true if a sample of `reader` lies in the field of view of a depth camera at the origin that looks along +z.
/// PCD headers do not name their frame. `is_organized` is true if the points are stored as an image.
bool is_in_camera_frame(const PointReader& reader, bool is_organized);

}  // namespace cairn
