#include "octree/draw/cell_shapes.h"

#include "octree/core/percentile.h"
#include "octree/draw/neighborhood.h"
#include "octree/points/morton.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <cmath>

namespace cairn {
namespace {

using Score = Neighborhoods::Score;

/// A point whose radius exceeds that of its neighbors by this factor is an outlier.
constexpr float outlier_radius_ratio = 2;
/// A neighborhood with a lower mean planarity is a line, such as a wire or a scan ring.
constexpr float min_surface_planarity = 0.72F;
/// A thicker neighborhood, as in vegetation, has no meaningful normal.
constexpr float max_oriented_thickness = 0.45F;

/// Points whose radius exceeds the cell's median by this factor are a surface only if they are clearly planar.
constexpr float sparse_radius_ratio = 2.3F;
constexpr float min_sparse_planarity = 0.9F;
constexpr float max_sparse_thickness = 0.12F;

/// A sparser part of a root is no surface. The limit is the larger of a multiple of the median radius and a fraction of
/// the root's edge.
constexpr float max_root_radius_ratio = 2.1F;
constexpr float max_root_radius = 0.022F;

/// Fewer points cannot show a surface. A cloud without noise needs less.
constexpr std::uint64_t min_surface_point_count = 1800;
constexpr std::uint64_t min_smooth_surface_point_count = 400;
constexpr float max_smooth_thickness = 0.01F;

/// The width that closes a surface, in radii, and the regularity score for which it holds.
struct ClosingWidth {
    float regularity;
    float width;
};
constexpr ClosingWidth random_closing{0.35F, 2.1F};
constexpr ClosingWidth lattice_closing{0.7F, 1.25F};
/// Points that fill a volume hide each other, and need less.
constexpr float volume_width = 1.2F;

/// The normal is stored divided by the grid step, which needs cells of similar extent on all axes.
constexpr double max_oriented_aspect_ratio = 8;
constexpr int source_index_bits = 64 - 3 * 10;

struct SortedPoints {
    NeighborhoodInput input;                    ///< Positions are in edge lengths of the cell.
    std::vector<std::uint32_t> source_indices;  ///< Indices into the concatenated slices.
    std::size_t source_count = 0;
    /// The source index of each point that was left out because it coincides with another, and that of the other.
    std::vector<std::pair<std::uint32_t, std::uint32_t>> duplicates;
};

float get_max_component(const glm::vec3& vector) {
    return std::max({vector.x, vector.y, vector.z});
}

/// Removes the sorted `keys` of points that coincide with a preceding one, as the vertices of a mesh do. Copies would
/// displace real neighbors. Returns `SortedPoints::duplicates`.
std::vector<std::pair<std::uint32_t, std::uint32_t>> remove_duplicates(std::vector<std::uint64_t>& keys,
                                                                       std::span<const glm::vec3> positions) {
    constexpr std::size_t max_comparison_count = 4;
    constexpr float tolerance = 1e-6F;
    std::vector<std::pair<std::uint32_t, std::uint32_t>> duplicates;
    std::size_t kept_count = 0;
    for (const std::uint64_t key : keys) {
        const auto index = static_cast<std::uint32_t>(key);
        bool is_duplicate = false;
        for (std::size_t i = 1; i <= std::min(kept_count, max_comparison_count) && !is_duplicate &&
                                (keys[kept_count - i] ^ key) >> source_index_bits == 0;
             ++i) {
            const auto other_index = static_cast<std::uint32_t>(keys[kept_count - i]);
            is_duplicate = get_max_component(glm::abs(positions[index] - positions[other_index])) < tolerance;
            if (is_duplicate) duplicates.emplace_back(index, other_index);
        }
        if (!is_duplicate) keys[kept_count++] = key;
    }
    keys.resize(kept_count);
    return duplicates;
}

/// Merges the slices in Morton order. A point's flag tells whether its octant has finer nodes.
SortedPoints merge_slices(const CellPoints& cell, const glm::dvec3& cell_size, double edge_length) {
    const glm::dvec3 origin = cell.slices.front().block->grid.origin;
    std::vector<glm::vec3> positions;
    std::vector<std::uint8_t> pass_flags;
    for (const auto& [block, first, last] : cell.slices) {
        if (first == last) continue;
        const glm::dvec3 scale = block->grid.step / cell_size;
        const glm::dvec3 offset = (block->grid.origin - origin) / cell_size;
        for (std::uint32_t i = first; i < last; ++i)
            positions.emplace_back(glm::dvec3(block->get_cell(i)) * scale + offset);
        if (cell.filter == nullptr) continue;
        const std::vector<std::uint8_t> block_flags = cell.filter->compute_pass_flags(*block);
        pass_flags.insert(pass_flags.end(), block_flags.begin() + first, block_flags.begin() + last);
    }
    std::vector<std::uint64_t> keys(positions.size());
    // The node's own points are already sorted more finely than by 10 bits per axis, and ties keep that order.
    for (std::size_t i = 0; i < keys.size(); ++i) {
        const glm::uvec3 grid_cell(glm::clamp(positions[i] * 1024.0F, 0.0F, 1023.0F));
        keys[i] = encode_morton(grid_cell.x, grid_cell.y, grid_cell.z) << source_index_bits | i;
    }
    if (cell.filter != nullptr)
        std::erase_if(keys, [&](std::uint64_t key) { return pass_flags[static_cast<std::uint32_t>(key)] == 0; });
    if (cell.slices.size() > 1) hwy::Sorter{}(keys.data(), keys.size(), hwy::SortAscending{});

    SortedPoints sorted;
    sorted.source_count = positions.size();
    sorted.duplicates = remove_duplicates(keys, positions);
    sorted.source_indices.resize(keys.size());
    sorted.input.count = keys.size();
    sorted.input.refinement_flags.resize(keys.size());
    sorted.input.positions.fill(sorted.input.refinement_flags);
    const glm::vec3 aspect(cell_size / edge_length);
    for (std::size_t i = 0; i < keys.size(); ++i) {
        sorted.source_indices[i] = static_cast<std::uint32_t>(keys[i]);
        sorted.input.refinement_flags[i] = static_cast<float>(cell.child_mask >> (keys[i] >> 61U) & 1);
        const glm::vec3 position = positions[sorted.source_indices[i]] * aspect;
        sorted.input.positions[0][i] = position.x;
        sorted.input.positions[1][i] = position.y;
        sorted.input.positions[2][i] = position.z;
    }
    return sorted;
}

/// Returns the median of `get_value(index)` over a sample of `count` indices.
template <typename Function>
float estimate_median(std::size_t count, const Function& get_value) {
    std::vector<float> values;
    for (std::size_t i = 0; i < count; i += count / 512 * 2 + 1) values.push_back(get_value(i));
    return compute_percentile(values, 0.5);
}

/// Classifies the points of one cell. Lengths are in edge lengths of the cell.
class ShapeClassifier {
public:
    ShapeClassifier(const CellPoints& cell, const Neighborhoods& neighborhoods, std::size_t point_count,
                    const glm::dvec3& cell_size, double edge_length)
        : neighborhoods_(&neighborhoods),
          width_scale_(static_cast<float>(edge_length / cell.tree_edge_length)),
          normal_scale_(std::min({cell_size.x, cell_size.y, cell_size.z}) / cell_size),
          median_radius_(estimate_median(point_count, [&](std::size_t i) { return neighborhoods.radii[i]; })),
          max_radius_(compute_max_radius(cell, point_count, static_cast<float>(cell.spacing / edge_length))) {
        if (cell_size.x * normal_scale_.x * max_oriented_aspect_ratio < edge_length) normal_scale_ = glm::vec3(0);
    }

    /// Returns a hidden shape if `can_defer` and the point's neighborhood is too large for this cell.
    PointShape classify_point(std::size_t index, bool has_finer_nodes, bool can_defer) const {
        const float radius = neighborhoods_->radii[index];
        const auto get_score = [&](Score score) { return neighborhoods_->get_mean_score(index, score); };
        // A point beside the octants that finer nodes refine would stay coarse at every zoom level.
        const bool is_outlier = radius > outlier_radius_ratio * neighborhoods_->neighbor_radii[index] ||
                                (!has_finer_nodes && get_score(Score::refined_fraction) > 0.5F);
        const bool is_line = get_score(Score::planarity) < min_surface_planarity;
        if (!is_outlier && !is_line && radius > max_radius_ && can_defer) return {};
        const float thickness = get_score(Score::thickness);
        const bool is_surface =
            radius > sparse_radius_ratio * median_radius_
                ? get_score(Score::planarity) > min_sparse_planarity && thickness < max_sparse_thickness
                : !is_line;
        if (is_outlier || radius > max_radius_ || !is_surface) return {PointShape::dot_flag | encode_width(radius)};
        return {encode_width(compute_closing_width(index)) |
                (thickness < max_oriented_thickness ? encode_normal(index) : 0)};
    }

    float compute_closing_width(std::size_t index) const {
        const float lattice_fraction =
            (neighborhoods_->get_mean_score(index, Score::regularity) - random_closing.regularity) /
            (lattice_closing.regularity - random_closing.regularity);
        // At the border of a surface and in its noisy fringe the radius is larger, although there is no gap to close.
        const float thickness = neighborhoods_->get_mean_score(index, Score::thickness);
        const float radius = std::min({neighborhoods_->radii[index], 1.2F * neighborhoods_->neighbor_radii[index],
                                       (thickness < max_sparse_thickness ? 2 : 1.3F) * median_radius_});
        const float surface_width =
            glm::mix(random_closing.width, lattice_closing.width, std::clamp(lattice_fraction, 0.0F, 1.0F));
        return radius * glm::mix(surface_width, volume_width, std::min(thickness / max_oriented_thickness, 1.0F));
    }

    std::uint32_t encode_width(float width) const {
        return static_cast<std::uint32_t>(PointShape::encode_width(width * width_scale_));
    }

private:
    /// Returns the largest radius of a surface point.
    float compute_max_radius(const CellPoints& cell, std::size_t point_count, float spacing) const {
        // `point_count` excludes duplicates and the points that fail the filter.
        const std::uint64_t cloud_point_count = cell.is_whole_cloud ? point_count : cell.cloud_point_count;
        if (cloud_point_count < min_surface_point_count) {
            const float thickness = estimate_median(
                point_count, [&](std::size_t i) { return neighborhoods_->get_mean_score(i, Score::thickness); });
            if (cloud_point_count < min_smooth_surface_point_count || thickness > max_smooth_thickness) return 0;
        }
        // A sparser surface has all of its points in the ancestors, whose larger cells measure it better.
        if (cell.slices.size() > 1) return std::clamp(3 * median_radius_, 4.5F * spacing, 9 * spacing);
        // If a filter leaves a few scattered points, their median is no surface either.
        const float max_radius = cell.filter != nullptr ? 4 * max_root_radius : 1;
        return std::clamp(max_root_radius_ratio * median_radius_, max_root_radius, max_radius);
    }

    std::uint32_t encode_normal(std::size_t index) const {
        const auto& [x, y, z] = neighborhoods_->normals;
        const glm::vec3 normal = glm::vec3(x[index], y[index], z[index]) * normal_scale_;
        const float scale = 127 / (get_max_component(glm::abs(normal)) + 1e-20F);
        const glm::uvec3 bytes = glm::uvec3(glm::ivec3(normal * scale + 256.5F)) & 255U;
        return bytes.x << 8U | bytes.y << 16U | bytes.z << 24U;
    }

    const Neighborhoods* neighborhoods_;
    float width_scale_;
    glm::vec3 normal_scale_;
    float median_radius_;
    float max_radius_;
};

}  // namespace

CellShapes measure_cell_shapes(const CellPoints& cell) {
    const PointBlock& block = *cell.slices.front().block;
    const glm::dvec3 cell_size = block.grid.step * std::ldexp(1.0, block.grid.bits);
    const double edge_length = std::max({cell_size.x, cell_size.y, cell_size.z});
    SortedPoints points = merge_slices(cell, cell_size, edge_length);
    const std::size_t point_count = points.input.count;
    const Neighborhoods neighborhoods = measure_neighborhoods(points.input);
    // The points that fail the filter are dots, in case another filter is drawn before it is measured.
    std::vector<PointShape> shapes(points.source_count, {PointShape::dot_flag | PointShape::max_width_code});
    CellShapes result;
    if (point_count > 0) {
        const ShapeClassifier classifier(cell, neighborhoods, point_count, cell_size, edge_length);
        for (std::size_t i = 0; i < point_count; ++i) {
            const std::uint32_t source_index = points.source_indices[i];
            const bool can_defer = source_index >= block.count && point_count > neighbor_count;
            shapes[source_index] = classifier.classify_point(i, points.input.refinement_flags[i] != 0, can_defer);
        }
        for (const auto& [index, original_index] : points.duplicates) {
            if (!shapes[original_index].is_hidden() || index >= block.count) shapes[index] = shapes[original_index];
        }
        result.median_width_code = static_cast<int>(classifier.encode_width(
            estimate_median(point_count, [&](std::size_t i) { return classifier.compute_closing_width(i); })));
    }
    for (auto slice_start = shapes.begin(); const BlockSlice& slice : cell.slices) {
        result.slices.emplace_back(slice_start, slice_start + (slice.last - slice.first));
        slice_start += slice.last - slice.first;
    }
    return result;
}

}  // namespace cairn
