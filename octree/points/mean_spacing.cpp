#include "octree/points/mean_spacing.h"

#include <array>
#include <bit>
#include <cmath>
#include <numeric>

namespace cairn {

double measure_mean_spacing(std::span<const std::uint64_t> codes) {
    // At this density almost every surface cell is occupied, so the occupied cell count estimates the surface area.
    constexpr double min_points_per_cell = 5;

    // A point starts a new cell at the first level where its code differs from the previous one, and at deeper levels.
    std::array<std::uint32_t, morton_level_count + 2> cell_counts{1};
    for (std::size_t i = 1; i < codes.size(); ++i) {
        const auto differing_digit_count = (static_cast<std::size_t>(std::bit_width(codes[i] ^ codes[i - 1])) + 2) / 3;
        ++cell_counts[morton_level_count + 1 - differing_digit_count];
    }
    std::partial_sum(cell_counts.begin(), cell_counts.end(), cell_counts.begin());

    const double point_count = cell_counts[morton_level_count];
    std::size_t level = 0;
    while (level < morton_level_count && point_count >= min_points_per_cell * cell_counts[level + 1]) ++level;
    return std::ldexp(std::sqrt(cell_counts[level] / point_count), -static_cast<int>(level));
}

}  // namespace cairn
