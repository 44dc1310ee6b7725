#include "octree/tree/point_weights.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numbers>
#include <numeric>
#include <utility>

namespace cairn {
namespace {

/// Returns the distance from each point to the nearer of its two neighbors in Morton order, in grid steps.
std::vector<float> compute_neighbor_distances(const PointBlock& block) {
    std::vector<float> distances(block.count, std::numeric_limits<float>::max());
    for (std::uint32_t i = 1; i < block.count; ++i) {
        distances[i] = glm::distance(glm::vec3(block.get_cell(i)), glm::vec3(block.get_cell(i - 1)));
        distances[i - 1] = std::min(distances[i - 1], distances[i]);
    }
    return distances;
}

/// Returns, for each point, the number of points in its column along `axis`. The columns are about `spacing` wide.
std::vector<std::uint32_t> count_column_points(const PointBlock& block, std::size_t axis, float spacing) {
    constexpr int max_column_bits = 8;
    constexpr unsigned row_length = 1U << unsigned{max_column_bits};
    const auto shift =
        static_cast<unsigned>(std::clamp(std::ilogb(std::max(spacing * std::numbers::sqrt2_v<float>, 1.0F)),
                                         block.grid.bits - max_column_bits, block.grid.bits));
    std::vector<std::uint32_t> columns(block.count);
    std::vector<std::uint32_t> counts(std::size_t{row_length} * row_length);
    for (std::size_t i = 0; i < columns.size(); ++i) {
        const unsigned u = (static_cast<unsigned>(block.cells[(axis + 1) % 3][i]) >> shift) % row_length;
        const unsigned v = (static_cast<unsigned>(block.cells[(axis + 2) % 3][i]) >> shift) % row_length;
        ++counts[columns[i] = u * row_length + v];
    }
    for (std::uint32_t& column : columns) column = counts[column];
    return columns;
}

/// Returns the thickness of the data at each point, in points, along the axis on which the block is thinnest. On a
/// surface that faces another axis, such as a wall, the thickness is measured along that axis.
std::vector<std::uint32_t> measure_thicknesses(const PointBlock& block, float spacing) {
    constexpr std::uint32_t max_surface_thickness = 2;
    std::array<std::vector<std::uint32_t>, 3> counts;
    for (std::size_t axis = 0; axis < 3; ++axis) counts[axis] = count_column_points(block, axis, spacing);
    std::vector<std::uint32_t> thicknesses = *std::ranges::min_element(counts, {}, [](const auto& axis_counts) {
        return std::accumulate(axis_counts.begin(), axis_counts.end(), std::uint64_t{0});
    });
    for (std::size_t i = 0; i < thicknesses.size(); ++i) {
        const std::uint32_t min_count = std::min({counts[0][i], counts[1][i], counts[2][i]});
        if (min_count <= max_surface_thickness) thicknesses[i] = min_count;
    }
    return thicknesses;
}

/// Returns a relative weight for each point. A node samples every occupied cell of a grid once, whatever its density. A
/// point without neighbors on that grid is an outlier that represents almost no others. A volume, such as a tree crown,
/// divides the returns that a surface would have among the cells along the beam.
std::vector<float> compute_density_factors(const PointBlock& block, bool has_parent) {
    constexpr float isolation_distance_ratio = 3;
    constexpr float isolated_factor = 1e-3F;
    if (block.count == 0) return {};
    const std::vector<float> distances = compute_neighbor_distances(block);
    std::vector<float> factors = distances;
    const auto median = factors.begin() + std::ssize(factors) / 2;
    std::ranges::nth_element(factors, median);
    const float spacing = *median;
    const auto compute_factor = [&](float distance, std::uint32_t thickness) {
        if (distance / isolation_distance_ratio > spacing) return isolated_factor;
        // The parent takes a quarter of the points, and with them all of some thin columns.
        const float column_probability = has_parent ? 1 - std::ldexp(1.0F, -2 * static_cast<int>(thickness)) : 1;
        return 1 / (static_cast<float>(thickness) * column_probability);
    };
    std::ranges::transform(distances, measure_thicknesses(block, spacing), factors.begin(), compute_factor);
    return factors;
}

/// Adds a total of `point_count` to `counts`. Each point also represents itself, so its count plus one is made
/// proportional to its factor, as far as possible.
void distribute_points(double point_count, std::span<const float> factors, std::span<float> counts) {
    constexpr double min_fraction = 1e-3;
    const double points_per_factor =
        (point_count + static_cast<double>(factors.size())) / std::accumulate(factors.begin(), factors.end(), 0.0);
    const auto compute_weight = [&](float factor) {
        return std::max(factor * points_per_factor - 1, factor * min_fraction);
    };
    const double scale =
        point_count / std::transform_reduce(factors.begin(), factors.end(), 0.0, std::plus{}, compute_weight);
    for (std::size_t i = 0; i < counts.size(); ++i) counts[i] += static_cast<float>(scale * compute_weight(factors[i]));
}

struct SubtreeSize {
    double declared_count = 0;
    /// Proportional to the number of undeclared points: those on ignored pages, and in nodes without a count.
    double undeclared_weight = 0;

    SubtreeSize& operator+=(const SubtreeSize& other) {
        declared_count += other.declared_count;
        undeclared_weight += other.undeclared_weight;
        return *this;
    }

    double estimate_count(double points_per_weight) const {
        return declared_count + undeclared_weight * points_per_weight;
    }
};

/// The points [`first`, `last`) of the block, and the descendants' points that they represent.
struct RepresentedRange {
    std::uint32_t first = 0;
    std::uint32_t last = 0;
    SubtreeSize size;
};

struct SubtreeCollector {
    const PointBlock& block;
    const DeclaredCounts& declared_counts;
    std::vector<RepresentedRange> ranges{};
    SubtreeSize total_size{};

    /// Assigns the subtree of `node`, `depth` levels below the block, to the points [`first`, `last`) in its cell. If
    /// there are none, returns its size instead.
    SubtreeSize collect_subtree(const Node& node, std::uint32_t first, std::uint32_t last, int depth) {
        const NodeRecord& record = declared_counts.get_record(node);
        SubtreeSize size{record.is_count_estimated ? 0 : static_cast<double>(record.count)};
        if (record.is_count_estimated || record.has_page) {
            // A surface has four times as many points at each level.
            size.undeclared_weight =
                1 + (size.declared_count > 0 ? size.declared_count : std::ldexp(last - first, 2 * depth));
        }
        total_size += size;
        if (!record.has_page && node.child_mask != 0) {
            const OctantOffsets offsets = first < last ? block.split_octants(first, last, depth) : OctantOffsets{};
            for (std::size_t octant = 0; const Node* child : node.children) {
                if (child != nullptr) size += collect_subtree(*child, offsets[octant], offsets[octant + 1], depth + 1);
                ++octant;
            }
        }
        if (first == last) return size;
        ranges.push_back({first, last, size});
        return {};
    }
};

}  // namespace

PointWeights compute_point_weights(const Node& node, const PointBlock& block, double subtree_count,
                                   const DeclaredCounts& declared_counts) {
    PointWeights weights{std::vector<float>(block.count)};
    if (node.child_mask == 0) return weights;
    SubtreeCollector collector{block, declared_counts};
    std::array<SubtreeSize, 8> child_sizes{};
    SubtreeSize total_size{static_cast<double>(block.count)};
    for (std::size_t octant = 0; octant < child_sizes.size(); ++octant) {
        if (node.children[octant] == nullptr) continue;
        collector.collect_subtree(*node.children[octant], block.octant_offsets[octant],
                                  block.octant_offsets[octant + 1], 1);
        total_size += child_sizes[octant] = std::exchange(collector.total_size, {});
    }
    const double undeclared_count = std::max(subtree_count - total_size.declared_count, 0.0);
    const double points_per_weight =
        subtree_count > 0 && total_size.undeclared_weight > 0 ? undeclared_count / total_size.undeclared_weight : 1;
    std::ranges::transform(child_sizes, weights.subtree_counts.begin(),
                           [&](const SubtreeSize& size) { return size.estimate_count(points_per_weight); });

    const std::vector<float> density_factors = compute_density_factors(block, node.record.key.level > 0);
    for (const auto& [first, last, size] : collector.ranges) {
        distribute_points(size.estimate_count(points_per_weight),
                          std::span(density_factors).subspan(first, last - first),
                          std::span(weights.descendant_counts).subspan(first, last - first));
    }
    return weights;
}

}  // namespace cairn
