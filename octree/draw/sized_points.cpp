#include "octree/draw/sized_points.h"

namespace cairn {

void SizedPoints::append(SizedPoints other) {
    if (blocks.empty()) {
        *this = std::move(other);
        return;
    }
    for (SizedBlock& block : other.blocks) {
        block.first_range += static_cast<std::uint32_t>(ranges.size());
        blocks.push_back(std::move(block));
    }
    ranges.insert(ranges.end(), other.ranges.begin(), other.ranges.end());
    point_count += other.point_count;
    is_complete = is_complete && other.is_complete;
}

}  // namespace cairn
