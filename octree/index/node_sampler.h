#pragma once

#include "octree/index/cell.h"

#include <vector>

namespace cairn {

/// The number of sample points along one edge of an inner node.
inline constexpr int node_resolution = 128;

/// Selects the points that a node promotes to its parent: per grid cell, the point nearest to a fixed target position.
/// The targets of one level are a subset of those of the next, so every level approximates a regular lattice. Not
/// thread-safe: `grid_` is reused between nodes.
class NodeSampler {
public:
    struct SplitResult {
        Bytes retained;
        Bytes promoted;
    };

    SplitResult split_records(const RecordLocator& locator, const Cell& cell, const Bytes& records);

private:
    /// Stores the nearest point of each cell in `grid_`, and lists the occupied cells in `occupied_slots_`.
    void select_nearest_points(const RecordLocator& locator, const Cell& cell, std::span<const std::byte> records,
                               int grid_bits);

    std::vector<std::uint32_t> grid_;
    std::vector<std::uint32_t> occupied_slots_;
};

}  // namespace cairn
