#pragma once

#include "octree/query/clip.h"

#include <optional>

namespace cairn {

/// A height field within an outline, accumulated in bounded memory from any number of unordered points. Coordinates are
/// true lengths.
class HeightGrid {
public:
    /// The means of the positive and negative parts of the height, each over the entire outline.
    struct Statistics {
        double mean_positive_height = 0;
        double mean_negative_depth = 0;
        /// The fraction of the outline with nearby points. Other cells are filled from coarser levels.
        double coverage_fraction = 0;
    };

    /// `outline` must have a non-zero area.
    explicit HeightGrid(std::vector<glm::dvec2> outline);

    bool is_within_outline(const glm::dvec3& point) const { return outline_.contains(point); }

    /// Heights within one cell are averaged.
    void add(const glm::dvec3& point);

    /// Raises the cells within `half_extent` of `top_position` in x and y to at least `top_position.z`.
    void raise_height(const glm::dvec3& top_position, const glm::dvec2& half_extent);

    /// Returns nullopt if the grid has no points.
    std::optional<Statistics> compute_statistics() const;

private:
    struct Cell {
        double height_sum = 0;
        double weight = 0;
    };

    glm::vec<2, std::size_t> get_cell_index(const glm::dvec2& position) const;
    static std::vector<Cell> downsample_cells(std::span<const Cell> cells, std::size_t resolution);

    Clip outline_;
    glm::dvec2 origin_;
    double cell_size_;
    std::vector<Cell> cells_;
};

}  // namespace cairn
