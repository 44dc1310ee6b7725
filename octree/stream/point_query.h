#pragma once

#include "octree/query/corridor.h"
#include "octree/query/point_filter.h"
#include "octree/reader/point_reader.h"
#include "octree/tree/tree_source.h"

namespace cairn {

/// Selects points from a cloud, in the coordinates of that cloud.
struct PointQuery {
    PointFilter filter;
    /// If set, only points in the corridor match, and they gain the attributes `profile_distance` and `profile_offset`.
    std::optional<Corridor> corridor{};
    Clip region{};         ///< An additional clip that points must pass.
    int detail_level = 0;  ///< For `query_points`; see `TreeInfo::max_detail_level`.

    /// Returns false if no point within `node_bounds` can match.
    bool may_intersect(const Box& node_bounds) const;
};

/// Filters the records of one reader without modifying their values.
class RecordFilter {
public:
    /// Throws if `input_reader` lacks an attribute that `query` filters by.
    RecordFilter(const PointReader& input_reader, PointQuery query);

    /// Returns the layout of the output records.
    const RecordLayout& get_layout() const { return output_layout_; }

    /// Thread-safe.
    Bytes filter_records(std::span<const std::byte> records) const;

private:
    RecordLayout input_layout_;
    RecordLayout output_layout_;
    PointQuery query_;
};

/// Streams the points that match `query` to `sink`, at full density and coarse nodes first. `sink` is called from
/// several threads. Filters apply as in rendering. Returns a diagnostic for each unreadable page or node.
Diagnostics query_points(const TreeSourcePtr& source, PointQuery query,
                         const std::function<void(const PointBatch&)>& sink, const TaskContext& task);

}  // namespace cairn
