#pragma once

#include "octree/core/box.h"

#include <glm/vec2.hpp>

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace cairn::test {

/// Test positions are multiples of this step (1 mm).
inline constexpr double grid_step = 0.001;

struct Point {
    glm::dvec3 position{0};
    glm::u16vec3 rgb{255, 0, 0};
    std::uint16_t intensity = 0;
    std::uint8_t classification = 0;
};

using PointCloud = std::vector<Point>;

/// Returns `points_per_side`² points in a horizontal square, each randomly displaced by up to `jitter` grid cells.
PointCloud make_plane(const glm::dvec3& corner, double edge_length, int points_per_side, double jitter = 0);

/// Returns `point_count` colored points at random positions on a 64 m × 64 m sinusoidal terrain. The class is 2 in the
/// western half and 200 in the eastern half.
PointCloud make_hills(const glm::dvec3& corner, std::size_t point_count);

PointCloud with_colors(PointCloud cloud, const std::function<glm::u16vec3(const glm::dvec3&)>& get_color);

/// A simple octree, implemented independently of the product code. `nodes` is keyed by Potree node name.
struct ReferenceOctree {
    Box cube;
    Box bounds;
    int cells_per_side = 0;
    std::size_t point_count = 0;
    std::map<std::string, PointCloud> nodes;

    /// Each node keeps one randomly chosen point in each of its `grid_resolution`³ cells.
    ReferenceOctree(PointCloud cloud, int grid_resolution);

    double get_spacing() const { return cube.size().x / cells_per_side; }
    Box get_node_bounds(const std::string& name) const;
    unsigned get_child_mask(const std::string& name) const;

    /// Returns `root_name` and its descendants up to `level_count` levels below it, in breadth-first order.
    std::vector<std::string> list_page_nodes(const std::string& root_name, std::size_t level_count) const;

    /// Returns true if node `name` in the hierarchy page of `root_name` is the root of another page.
    bool has_child_page(const std::string& name, const std::string& root_name, std::size_t level_count) const;
};

/// Returns {level, x, y, z} for the Potree node `name`.
std::array<std::int32_t, 4> parse_node_key(const std::string& name);

}  // namespace cairn::test
