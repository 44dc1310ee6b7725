#pragma once

#include "octree/cloud/point_source.h"
#include "support/temporary_directory.h"

#include <map>

namespace cairn::test {

/// One column of values per attribute name, including x, y and z. The row order is deterministic.
using PointTable = std::map<std::string, std::vector<double>>;

/// Reads all points of the file or directory `source` with the product's readers.
PointTable read_point_table(const Path& source);

using RowPredicate = std::function<bool(const std::function<double(const char*)>& get_value)>;

PointTable filter_rows(const PointTable& table, const RowPredicate& predicate);

/// Calls `visitor` on the calling thread for each node that has points.
void for_each_node(const PointSource& source, const std::function<void(const NodeRecord&, const PointBatch&)>& visitor);

}  // namespace cairn::test
