#pragma once

#include "octree/reader/point_reader.h"
#include "octree/tree/tree_source.h"

namespace cairn {

/// Exposes the elements of a tree as a `PointReader` with one chunk per node, coarse nodes first. Reads the hierarchy
/// before returning. If `should_include` is set, non-root nodes whose bounds fail it are skipped. `detail_level`
/// applies only to replacing refinement.
PointReaderPtr create_tree_reader(const TreeSourcePtr& source, const std::stop_token& stop_token,
                                  const BoxPredicate& should_include = nullptr, int detail_level = 0);

}  // namespace cairn
