#pragma once

#include "octree/draw/sized_points.h"
#include "octree/query/point_filter.h"

#include <map>

namespace cairn {

/// Removes the points that the filter of their style rejects from the blocks to draw, so that rasterizers need no
/// filtering. A result stays cached while its block is in view and the filter is unchanged.
class PointFilterCache {
public:
    void apply(SizedPoints& draw_list);

private:
    struct FilteredBlock {
        PointFilter point_filter;
        PointBlockPtr block;                     ///< The input block if all points pass.
        std::vector<std::uint8_t> pass_flags{};  ///< 1 for each point that passes; empty if all points pass.
        /// Number of passing points before each chunk, followed by the total.
        std::vector<std::uint32_t> chunk_prefix_counts{};
        BlockShapesPtr input_shapes{};
        BlockShapesPtr passing_shapes{};

        std::uint32_t count_passing_points(std::uint32_t end_index) const;
        const BlockShapesPtr& filter_shapes(const BlockShapesPtr& shapes);
    };

    static FilteredBlock filter_block(const PointBlockPtr& block, const PointFilter& point_filter);

    std::map<PointBlockPtr, FilteredBlock> filtered_blocks_;
};

}  // namespace cairn
