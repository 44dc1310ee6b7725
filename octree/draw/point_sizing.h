#pragma once

#include "octree/core/frame_cache.h"
#include "octree/draw/cell_shapes.h"
#include "octree/draw/sized_points.h"
#include "octree/select/selection.h"

#include <limits>
#include <optional>

namespace cairn {

struct SizingOptions {
    double pixel_scale = 1;   ///< Image pixels per logical pixel.
    bool is_adaptive = true;  ///< If false, the widths are arbitrary, and nothing is measured.
    /// Limits the time of one call. The nodes beyond it keep their old shapes, or get approximate widths, until a later
    /// call measures them.
    std::uint64_t max_measured_point_count = std::numeric_limits<std::uint64_t>::max();
};

/// Returns a `SizingOptions::max_measured_point_count` that takes a fraction of a frame.
std::uint64_t get_interactive_measurement_limit();

/// The points [`first`, `last`) of a block, with the number of width steps by which finer nodes shrink them.
struct RefinedRange {
    std::uint32_t first = 0;
    std::uint32_t last = 0;
    int shrink_steps = 0;
};

/// What `PointSizer` keeps for a block between frames. Each key is a hash of the inputs of the members after it.
struct SizingCacheEntry {
    std::optional<std::uint64_t> measurement_key;
    std::uint64_t attribute_key = 0;  ///< Identifies the blocks whose attributes `filter` was applied to.
    PointFilter filter;
    CellShapes measurement;
    std::uint64_t measurement_id = 0;
    std::optional<std::uint64_t> refinement_key;
    BlockShapesPtr shapes;             ///< For a measured node.
    std::vector<RefinedRange> ranges;  ///< For any other node.
};

/// Gives each point a shape from its nearest neighbors among the points of the finest node drawn at its position and
/// of that node's ancestors. A node whose points are no larger than a dot on screen is not measured: widths there
/// follow from the point counts. Attribute filters apply before measuring, and clips do not. The result depends only on
/// the selection, the filters and which nodes are resident.
class PointSizer {
public:
    /// Ignores nodes without `PointContent`.
    SizedPoints compute_sizes(const Selection& selection, const SizingOptions& options = {});

private:
    FrameCache<SizingCacheEntry> cache_;
    std::uint64_t measurement_count_ = 0;
};

}  // namespace cairn
