#include "renderer/color/missing_colors.h"

#include "renderer/color/palette.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <unordered_map>

namespace cairn {
namespace {

constexpr std::size_t min_area_point_count = 256;
/// An area must also have this many consecutive zeros in Morton order, which excludes thin lines and random patterns.
constexpr std::uint32_t min_zero_run_length = 64;
/// Sensor noise interrupts a longer run of photographed black.
constexpr std::uint32_t max_shadow_run_length = 512;
/// A block of only zeros is part of an area that exceeds it, unless it is small enough to be black by chance.
constexpr std::size_t min_uncolored_block_point_count = 16;
constexpr std::size_t min_mean_points_per_cell = 8;

struct GridCell {
    glm::ivec3 position{0};
    std::uint32_t zero_count = 0;
    std::uint32_t colored_count = 0;
    std::uint32_t dark_count = 0;  ///< Included in `colored_count`.
    std::uint32_t max_zero_run_length = 0;
    bool is_visited = false;
    bool is_missing = false;
};

/// Indexed by `compute_cell_key`.
using CellGrid = std::unordered_map<std::uint64_t, GridCell>;

std::uint64_t compute_cell_key(const glm::ivec3& position) {
    return static_cast<std::uint64_t>(position.x) + (static_cast<std::uint64_t>(position.y) << 21U) +
           (static_cast<std::uint64_t>(position.z) << 42U);
}

bool is_nearly_black(Rgb color) {
    constexpr Rgb dark_level = 40;
    return color != 0 && std::max({color & 0xffU, color >> 8U & 0xffU, color >> 16U & 0xffU}) < dark_level;
}

/// Returns the lowest right shift of the coordinates that leaves `min_mean_points_per_cell` per occupied cell.
int select_cell_shift(const PointBlock& block) {
    // Element i counts the consecutive pairs of points whose coordinates differ in bit i - 1 and in no higher bit.
    std::array<std::size_t, 33> pair_counts{};
    for (std::size_t i = 1; i < block.count; ++i) {
        const glm::uvec3 differing_bits = glm::uvec3(block.get_cell(i)) ^ glm::uvec3(block.get_cell(i - 1));
        ++pair_counts[std::bit_width(differing_bits.x | differing_bits.y | differing_bits.z)];
    }
    int shift = 0;
    std::size_t cell_count = block.count - pair_counts[0];
    while (shift < 31 && cell_count * min_mean_points_per_cell > block.count) cell_count -= pair_counts[++shift];
    return shift;
}

/// Adds the points of `block` to `grid`, and returns the cell of each.
std::vector<const GridCell*> bin_points(const PointBlock& block, CellGrid& grid) {
    const int shift = select_cell_shift(block);
    std::vector<const GridCell*> point_cells;
    point_cells.reserve(block.count);
    std::uint32_t run_length = 0;
    for (const Rgb color : block.display_values.rgb) {
        const glm::ivec3 position = block.get_cell(point_cells.size()) >> shift;
        GridCell& cell = grid.try_emplace(compute_cell_key(position), GridCell{position}).first->second;
        run_length = color == 0 ? run_length + 1 : 0;
        ++(color == 0 ? cell.zero_count : cell.colored_count);
        if (is_nearly_black(color)) ++cell.dark_count;
        cell.max_zero_run_length = std::max(cell.max_zero_run_length, run_length);
        point_cells.push_back(&cell);
    }
    return point_cells;
}

/// Cells of only zeros that are connected by their faces.
struct ZeroArea {
    std::vector<GridCell*> cells{};
    std::vector<GridCell*> border_cells{};  ///< The other adjacent cells. May contain duplicates.
};

/// Flood-fills from `seed`, and sets `GridCell::is_visited`.
ZeroArea collect_zero_area(GridCell& seed, CellGrid& grid) {
    seed.is_visited = true;
    ZeroArea area{{&seed}};
    for (std::size_t i = 0; i < area.cells.size(); ++i) {
        for (int neighbor_index = 0; neighbor_index < 27; ++neighbor_index) {
            const glm::ivec3 offset = glm::ivec3(neighbor_index % 3, neighbor_index / 3 % 3, neighbor_index / 9) - 1;
            const auto entry = grid.find(compute_cell_key(area.cells[i]->position + offset));
            if (entry == grid.end() || entry->second.is_visited) continue;
            GridCell& neighbor = entry->second;
            const bool shares_face = std::abs(offset.x) + std::abs(offset.y) + std::abs(offset.z) == 1;
            neighbor.is_visited = shares_face && neighbor.colored_count == 0;
            (neighbor.is_visited ? area.cells : area.border_cells).push_back(&neighbor);
        }
    }
    return area;
}

bool is_uncolored_area(const ZeroArea& area) {
    std::size_t zero_count = 0;
    std::uint32_t run_length = 0;
    for (const GridCell* cell : area.cells) {
        zero_count += cell->zero_count;
        run_length = std::max(run_length, cell->max_zero_run_length);
    }
    std::size_t colored_count = 0;
    std::size_t dark_count = 0;
    for (const GridCell* cell : area.border_cells) {
        colored_count += cell->colored_count;
        dark_count += cell->dark_count;
    }
    // Black in a photograph is the end of a gradient, so it has dark neighbors.
    const bool is_shadow = 8 * dark_count > colored_count && run_length <= max_shadow_run_length;
    return zero_count >= min_area_point_count && !is_shadow;
}

}  // namespace

std::vector<std::uint32_t> find_missing_colors(const PointBlock& block) {
    const std::vector<Rgb>& colors = block.display_values.rgb;
    std::vector<std::uint32_t> indices;
    if (colors.size() >= min_uncolored_block_point_count &&
        std::ranges::all_of(colors, [](Rgb color) { return color == 0; })) {
        indices.resize(colors.size());
        std::iota(indices.begin(), indices.end(), 0U);
        return indices;
    }
    if (std::ranges::search_n(colors, min_zero_run_length, 0U).empty()) return indices;

    CellGrid grid;
    const std::vector<const GridCell*> point_cells = bin_points(block, grid);
    for (auto& [key, cell] : grid) {
        if (cell.is_visited || cell.colored_count > 0 || cell.max_zero_run_length < min_zero_run_length) continue;
        const ZeroArea area = collect_zero_area(cell, grid);
        if (!is_uncolored_area(area)) continue;
        for (GridCell* area_cell : area.cells) area_cell->is_missing = true;
        for (GridCell* border_cell : area.border_cells) border_cell->is_missing = true;
    }
    for (std::uint32_t i = 0; i < colors.size(); ++i) {
        if (colors[i] == 0 && point_cells[i]->is_missing) indices.push_back(i);
    }
    return indices;
}

}  // namespace cairn
