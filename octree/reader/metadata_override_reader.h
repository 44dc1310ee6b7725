#pragma once

#include "octree/reader/point_reader.h"

namespace cairn {

/// Wraps `reader` and replaces its metadata with `info`. Sets `file_name` as the source of read errors, and calls
/// `on_unavailable` for each `UnavailableError`.
PointReaderPtr override_metadata(PointReaderPtr reader, CloudInfo info, std::string file_name,
                                 std::function<void()> on_unavailable = nullptr);

}  // namespace cairn
