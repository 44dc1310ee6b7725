#pragma once

#include "octree/points/point_shape.h"
#include "octree/tree/tree_style.h"
#include "octree/volume/mesh/voxel_block.h"

#include <vector>

namespace cairn {

/// Consecutive points of a block that have the same `width`, in tree coordinates.
struct PointRange {
    std::uint32_t first = 0;
    std::uint32_t last = 0;  ///< One past the end.
    float width = 0;

    bool operator==(const PointRange&) const = default;
};

struct SizedBlock {
    const Tree* tree = nullptr;
    const TreeStyle* style = nullptr;
    const Node* node = nullptr;  ///< Null if `block` is not the content of a node.
    PointBlockPtr block;
    /// The block's slice of `SizedPoints::ranges`, in ascending order. Points between ranges are culled.
    std::uint32_t first_range = 0;
    std::uint32_t range_count = 0;
    const Faces* quads = nullptr;  ///< If set, these faces are drawn instead of the points. Owned through `block`.
    /// If set, each point's width is that of its range multiplied by that of its shape.
    BlockShapesPtr shapes{};
};

/// Blocks to draw, with their point widths. The order of `blocks` breaks depth ties.
struct SizedPoints {
    std::vector<SizedBlock> blocks;
    std::vector<PointRange> ranges;
    std::uint64_t point_count = 0;  ///< Total over `blocks`; at most the budget of the selection.
    bool is_complete = true;        ///< False if `SizingOptions::max_measured_point_count` deferred a measurement.

    void append(SizedPoints other);
};

}  // namespace cairn
