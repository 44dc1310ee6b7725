#include "octree/measure/height_grid.h"

namespace cairn {
namespace {

constexpr std::size_t grid_resolution = 1024;

/// Coverage is evaluated at the level whose cells typically contain this many occupied full-resolution cells.
constexpr std::ptrdiff_t samples_per_coverage_cell = 8;

}  // namespace

HeightGrid::HeightGrid(std::vector<glm::dvec2> outline)
    : outline_{.polygon = std::move(outline)},
      origin_(outline_.get_bounds().min),
      cell_size_(std::max(outline_.get_bounds().size().x, outline_.get_bounds().size().y) / grid_resolution),
      cells_(grid_resolution * grid_resolution) {}

glm::vec<2, std::size_t> HeightGrid::get_cell_index(const glm::dvec2& position) const {
    return glm::clamp((position - origin_) / cell_size_, 0.0, grid_resolution - 1.0);
}

void HeightGrid::add(const glm::dvec3& point) {
    const glm::vec<2, std::size_t> cell_index = get_cell_index(point);
    Cell& cell = cells_[cell_index.y * grid_resolution + cell_index.x];
    cell = {cell.height_sum + point.z, cell.weight + 1};
}

void HeightGrid::raise_height(const glm::dvec3& top_position, const glm::dvec2& half_extent) {
    // Select the cells whose centers are within `half_extent`, and at least one cell.
    const glm::dvec2 inner_extent = glm::max(half_extent - cell_size_ / 2, 0.0);
    const glm::vec<2, std::size_t> first_cell = get_cell_index(glm::dvec2(top_position) - inner_extent);
    const glm::vec<2, std::size_t> last_cell = get_cell_index(glm::dvec2(top_position) + inner_extent);
    for (std::size_t y = first_cell.y; y <= last_cell.y; ++y) {
        for (Cell& cell :
             std::span(cells_).subspan(y * grid_resolution + first_cell.x, last_cell.x - first_cell.x + 1)) {
            if (cell.weight == 0 || cell.height_sum < top_position.z * cell.weight) cell = {top_position.z, 1};
        }
    }
}

/// Each occupied cell has weight 1, so densely scanned regions do not bias the mean.
std::vector<HeightGrid::Cell> HeightGrid::downsample_cells(std::span<const Cell> cells, std::size_t resolution) {
    std::vector<Cell> coarse_cells(cells.size() / 4);
    for (std::size_t i = 0; i < cells.size(); ++i) {
        Cell& parent = coarse_cells[i / resolution / 2 * (resolution / 2) + i % resolution / 2];
        if (cells[i].weight > 0)
            parent = {parent.height_sum + cells[i].height_sum / cells[i].weight, parent.weight + 1};
    }
    return coarse_cells;
}

std::optional<HeightGrid::Statistics> HeightGrid::compute_statistics() const {
    const auto count_occupied_cells = [](std::span<const Cell> cells) {
        return std::ranges::count_if(cells, [](const Cell& cell) { return cell.weight > 0; });
    };
    const std::ptrdiff_t occupied_cell_count = count_occupied_cells(cells_);
    if (occupied_cell_count == 0) return std::nullopt;
    std::vector<std::vector<Cell>> levels{cells_};
    std::size_t coverage_level = 0;
    for (std::size_t resolution = grid_resolution; resolution > 1; resolution /= 2) {
        if (count_occupied_cells(levels.back()) * samples_per_coverage_cell > occupied_cell_count) ++coverage_level;
        levels.push_back(downsample_cells(levels.back(), resolution));
    }

    Statistics sums;
    double cell_count = 0;
    for (std::size_t i = 0; i < cells_.size(); ++i) {
        const glm::vec<2, std::size_t> cell_index(i % grid_resolution, i / grid_resolution);
        if (!outline_.contains({origin_ + (glm::dvec2(cell_index) + 0.5) * cell_size_, 0})) continue;
        const auto get_level_cell = [&](std::size_t level) {
            return levels[level][(cell_index.y >> level) * (grid_resolution >> level) + (cell_index.x >> level)];
        };
        std::size_t level = 0;
        while (get_level_cell(level).weight == 0) ++level;
        const double height = get_level_cell(level).height_sum / get_level_cell(level).weight;
        (height > 0 ? sums.mean_positive_height : sums.mean_negative_depth) += std::abs(height);
        sums.coverage_fraction += level <= coverage_level ? 1 : 0;
        ++cell_count;
    }
    if (cell_count == 0) return std::nullopt;
    return Statistics{sums.mean_positive_height / cell_count, sums.mean_negative_depth / cell_count,
                      sums.coverage_fraction / cell_count};
}

}  // namespace cairn
