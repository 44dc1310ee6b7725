#include "octree/points/dense_outline.h"

#include "octree/core/box.h"

#include <glm/mat2x2.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <limits>
#include <numeric>
#include <tuple>

namespace cairn {
namespace {

constexpr std::size_t min_density_sample_size = 200;
constexpr std::size_t density_neighbor_count = 8;

/// A position is sparse below this fraction of the median density. The corner of a uniform survey has 1/4.
constexpr double sparse_density_ratio = 1.0 / 16;
/// The dense part keeps at least `min_dense_count` positions, and all but `max_sparse_fraction` of the weight.
constexpr double max_sparse_fraction = 0.2;
constexpr std::ptrdiff_t min_dense_count = 64;

struct DensityEstimate : WeightedPosition {
    double area_per_point = 0;
};

/// Returns the squared distance from `points[index]` to its `density_neighbor_count`-th neighbor. `points` is sorted
/// by x.
double compute_squared_neighbor_distance(std::span<const glm::dvec3> points, std::size_t index) {
    std::array<double, density_neighbor_count> nearest{};
    nearest.fill(std::numeric_limits<double>::infinity());
    double limit = nearest.back();
    const glm::dvec3 center = points[index];
    const auto add_neighbor = [&](const glm::dvec3& point) {
        const double dx = point.x - center.x;
        const double dy = point.y - center.y;
        const double dz = point.z - center.z;
        if (const double squared_distance = dx * dx + dy * dy + dz * dz; squared_distance < limit) {
            nearest.back() = squared_distance;
            std::rotate(std::upper_bound(nearest.begin(), nearest.end() - 1, squared_distance), nearest.end() - 1,
                        nearest.end());
            limit = nearest.back();
        }
        return dx * dx < limit;
    };
    bool searches_below = true;
    bool searches_above = true;
    for (std::size_t step = 1; searches_below || searches_above; ++step) {
        searches_below = searches_below && step <= index && add_neighbor(points[index - step]);
        searches_above = searches_above && index + step < points.size() && add_neighbor(points[index + step]);
    }
    return limit;
}

/// Returns the estimates in descending density. Scans sample surfaces, so density is per area.
std::vector<DensityEstimate> estimate_densities(std::vector<WeightedPosition> sample, const glm::dvec3& axis_scale) {
    // The neighbor search is fastest along the longest axis, which is swapped with x.
    Box bounds;
    for (const WeightedPosition& entry : sample) bounds.expand(entry.position * axis_scale);
    int axis = 0;
    while (bounds.size()[axis] < bounds.get_max_edge_length()) ++axis;
    std::ranges::sort(sample, {}, [&](const WeightedPosition& entry) {
        return std::tuple(entry.position[axis], entry.position.x, entry.position.y, entry.position.z);
    });
    std::vector<glm::dvec3> points;
    for (const WeightedPosition& entry : sample) {
        glm::dvec3& point = points.emplace_back(entry.position * axis_scale);
        std::swap(point.x, point[axis]);
    }
    std::vector<DensityEstimate> estimates(sample.size());
    for (std::size_t i = 0; i < sample.size(); ++i)
        estimates[i] = {sample[i], compute_squared_neighbor_distance(points, i) / sample[i].weight};
    std::ranges::stable_sort(estimates, {}, &DensityEstimate::area_per_point);
    return estimates;
}

/// Returns the vertices of the convex hull of `points` that are extreme in one of 124 directions.
std::vector<glm::dvec3> find_extreme_points(std::span<const glm::dvec3> points) {
    const Box bounds = Box::from_points(points);
    const glm::dvec3 size = glm::max(bounds.size(), std::numeric_limits<double>::min());
    std::vector<glm::dvec3> unit_points(points.size());
    std::ranges::transform(points, unit_points.begin(),
                           [&](const glm::dvec3& point) { return (point - bounds.min) / size; });
    std::vector<glm::dvec3> extreme_points;
    std::vector<double> offsets(points.size());
    // Half of a grid of 5³ directions. The minima provide the other half.
    for (int code = 0; code < 62; ++code) {
        const glm::dvec3 direction = glm::ivec3(code % 5, code / 5 % 5, code / 25) - 2;
        std::ranges::transform(unit_points, offsets.begin(), [&](const glm::dvec3& point) {
            return point.x * direction.x + point.y * direction.y + point.z * direction.z;
        });
        const auto [min_offset, max_offset] = std::ranges::minmax_element(offsets);
        for (const auto offset : {min_offset, max_offset}) {
            const glm::dvec3& point = points[static_cast<std::size_t>(offset - offsets.begin())];
            if (std::ranges::count(extreme_points, point) == 0) extreme_points.push_back(point);
        }
    }
    return extreme_points;
}

struct Rectangle {
    glm::dmat2 axes{1};
    Box bounds;  ///< In coordinates along `axes`, with z = 0.

    void add_point(const glm::dvec2& point) { bounds.expand(glm::dvec3(point * axes, 0)); }
    double get_area() const { return bounds.size().x * bounds.size().y; }
};

/// Returns the rectangle of minimum area that contains `points`. One of its sides is parallel to a pair of them.
/// Prefers the axis-aligned rectangle if the difference in area is within the error of a sample.
Rectangle find_min_area_rectangle(std::span<const glm::dvec2> points) {
    const auto fit_rectangle = [&](const glm::dvec2& direction) {
        Rectangle rectangle{{direction, {-direction.y, direction.x}}, {}};
        for (const glm::dvec2& point : points) rectangle.add_point(point);
        return rectangle;
    };
    constexpr double max_area_ratio = 0.98;
    const Rectangle aligned = fit_rectangle({1, 0});
    Rectangle best = aligned;
    for (std::size_t i = 0; i < points.size(); ++i) {
        for (const glm::dvec2& point : points.first(i)) {
            if (point == points[i]) continue;
            const Rectangle candidate = fit_rectangle(glm::normalize(point - points[i]));
            if (candidate.get_area() < best.get_area()) best = candidate;
        }
    }
    return best.get_area() < max_area_ratio * aligned.get_area() ? best : aligned;
}

/// A sample comes close to the edges of a rectangular cloud, but misses its corners by about the sample's spacing.
/// Appends each corner of the bounding rectangle of `sample` to its `outline`, if that comes within a few spacings.
void append_missed_corners(std::vector<glm::dvec3>& outline, std::span<const glm::dvec3> sample,
                           const glm::dvec3& axis_scale) {
    // In fractions of the rectangle's sides. A uniform sample exceeds 3 spacings at 0.1% of corners. A disk has 0.21.
    const double max_corner_gap = std::min(3 / std::sqrt(static_cast<double>(sample.size())), 0.12);
    const glm::dvec3 size = Box::from_points(outline).size() * axis_scale;
    std::array axes{0, 1, 2};
    std::ranges::stable_sort(axes, std::greater{}, [&](int axis) { return size[axis]; });
    const auto project_position = [&](const glm::dvec3& position) {
        const glm::dvec3 offset = (position - outline.front()) * axis_scale;
        return glm::dvec2(offset[axes[0]], offset[axes[1]]);
    };
    std::vector<glm::dvec2> points(outline.size());
    std::ranges::transform(outline, points.begin(), project_position);
    Rectangle rectangle = find_min_area_rectangle(points);
    for (const glm::dvec3& position : sample) rectangle.add_point(project_position(position));
    if (rectangle.get_area() <= 0) return;
    const Box& bounds = rectangle.bounds;
    for (const glm::dvec2 corner :
         {glm::dvec2(bounds.min), {bounds.max.x, bounds.min.y}, {bounds.min.x, bounds.max.y}, glm::dvec2(bounds.max)}) {
        const auto compute_gap = [&](const glm::dvec2& point) {
            return glm::length((point * rectangle.axes - corner) / glm::dvec2(bounds.size()));
        };
        const auto nearest = std::ranges::min_element(points, {}, compute_gap);
        if (compute_gap(*nearest) > max_corner_gap) continue;
        const glm::dvec2 offset = rectangle.axes * corner - *nearest;
        glm::dvec3 position = outline[static_cast<std::size_t>(nearest - points.begin())];
        for (const int i : {0, 1}) position[axes[i]] += offset[i] / axis_scale[axes[i]];
        outline.push_back(position);
    }
}

}  // namespace

std::vector<glm::dvec3> compute_dense_outline(std::vector<WeightedPosition> sample, const glm::dvec3& axis_scale) {
    std::erase_if(sample,
                  [](const WeightedPosition& entry) { return !is_finite(entry.position) || !(entry.weight > 0); });
    if (sample.size() < min_density_sample_size) return {};
    std::vector<DensityEstimate> estimates = estimate_densities(std::move(sample), axis_scale);
    const double total_weight = std::transform_reduce(estimates.begin(), estimates.end(), 0.0, std::plus{},
                                                      [](const DensityEstimate& estimate) { return estimate.weight; });
    auto dense_end = estimates.begin();
    double dense_weight = 0;
    const auto extend_while = [&](const auto& condition) {
        for (; dense_end != estimates.end() && condition(); ++dense_end) dense_weight += dense_end->weight;
    };
    extend_while([&] { return dense_end == estimates.begin() || dense_weight < total_weight / 2; });
    const double max_area_per_point = std::prev(dense_end)->area_per_point / sparse_density_ratio;
    extend_while([&] { return dense_end->area_per_point <= max_area_per_point; });

    // If too much is sparse, add the nearest of it, which enlarges the outline least.
    std::ranges::stable_sort(dense_end, estimates.end(), {}, [&](const DensityEstimate& estimate) {
        return glm::length((estimate.position - estimates.front().position) * axis_scale);
    });
    extend_while([&] {
        return dense_weight < total_weight * (1 - max_sparse_fraction) ||
               dense_end - estimates.begin() < min_dense_count;
    });
    std::vector<glm::dvec3> dense_points;
    std::ranges::transform(estimates.begin(), dense_end, std::back_inserter(dense_points), &DensityEstimate::position);
    std::vector<glm::dvec3> outline = find_extreme_points(dense_points);
    append_missed_corners(outline, dense_points, axis_scale);
    return outline;
}

}  // namespace cairn
