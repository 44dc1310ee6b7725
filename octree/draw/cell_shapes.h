#pragma once

#include "octree/points/point_block.h"
#include "octree/points/point_shape.h"
#include "octree/query/point_filter.h"

#include <span>

namespace cairn {

/// The points of one block that lie in a node's cell.
struct BlockSlice {
    const PointBlock* block = nullptr;  ///< May be null if the slice is empty.
    std::uint32_t first = 0;
    std::uint32_t last = 0;
};

/// The points that are drawn in a node's cell unless finer nodes are.
struct CellPoints {
    std::vector<BlockSlice> slices;       ///< The node's own block, then one slice per ancestor, nearest first.
    const PointFilter* filter = nullptr;  ///< If set, only the points that pass are neighbors.
    std::uint64_t cloud_point_count = 0;
    double tree_edge_length = 0;
    double spacing = 0;           ///< The nominal spacing of the node's level.
    std::uint8_t child_mask = 0;  ///< The octants for which the tree has finer nodes.
    bool is_whole_cloud = false;  ///< True if the data set has no other points.
};

struct CellShapes {
    /// One vector per slice. A point is hidden if it is an ancestor's and this cell is too
    /// small to measure its neighborhood.
    std::vector<std::vector<PointShape>> slices;
    int median_width_code = 0;
};

/// Decides from its nearest neighbors whether each point belongs to a surface, and how wide it must be to close it.
CellShapes measure_cell_shapes(const CellPoints& cell);

}  // namespace cairn
