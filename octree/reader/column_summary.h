#pragma once

#include "octree/reader/point_reader.h"

#include <map>

namespace cairn {

/// Statistics of the finite values of one column.
struct ColumnSummary {
    static constexpr int max_decimal_count = 9;

    Interval range;
    /// The maximum number of decimal digits of any value, ignoring rounding error. Exceeds `max_decimal_count` if more
    /// are needed.
    int decimal_count = 0;
};

/// Keyed by attribute name, including x, y and z.
using ColumnSummaries = std::map<std::string, ColumnSummary>;

/// Reads all points of `reader`, skipping corrupt data.
ColumnSummaries summarize_columns(const PointReader& reader, const TaskContext& task);

}  // namespace cairn
