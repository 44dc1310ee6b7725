#include "support/point_cloud.h"

#include <algorithm>
#include <cmath>
#include <random>
#include <set>

namespace cairn::test {
namespace {

constexpr std::size_t max_level = 20;

glm::dvec3 snap_to_grid(const glm::dvec3& position) {
    return glm::round(position / grid_step) * grid_step;
}

}  // namespace

PointCloud make_plane(const glm::dvec3& corner, double edge_length, int points_per_side, double jitter) {
    std::mt19937 generator(1);
    std::uniform_real_distribution<double> jitter_distribution(0, 1);
    PointCloud cloud;
    for (int y = 0; y < points_per_side; ++y) {
        for (int x = 0; x < points_per_side; ++x) {
            const glm::dvec2 cell = glm::mod(
                glm::dvec2{x + jitter * jitter_distribution(generator), y + jitter * jitter_distribution(generator)},
                1.0 * points_per_side);
            cloud.push_back({snap_to_grid(corner + glm::dvec3(cell, 0) * (edge_length / points_per_side))});
        }
    }
    return cloud;
}

PointCloud make_hills(const glm::dvec3& corner, std::size_t point_count) {
    std::mt19937 generator(2);
    std::uniform_real_distribution<double> coordinate_distribution(0, 64);
    PointCloud cloud(point_count);
    for (Point& point : cloud) {
        const double x = coordinate_distribution(generator);
        const double y = coordinate_distribution(generator);
        const double z = 6 + 3 * std::sin(x / 5) + 3 * std::cos(y / 7);
        point = {snap_to_grid(corner + glm::dvec3(x, y, z)), glm::u16vec3(x * 3.9, y * 3.9, generator() % 256),
                 static_cast<std::uint16_t>(y * 1000), static_cast<std::uint8_t>(x < 32 ? 2 : 200)};
    }
    return cloud;
}

PointCloud with_colors(PointCloud cloud, const std::function<glm::u16vec3(const glm::dvec3&)>& get_color) {
    for (Point& point : cloud) point.rgb = get_color(point.position);
    return cloud;
}

ReferenceOctree::ReferenceOctree(PointCloud cloud, int grid_resolution)
    : cells_per_side(grid_resolution), point_count(cloud.size()) {
    for (const Point& point : cloud) bounds.expand(point.position);
    cube.min = glm::floor(bounds.min);
    cube.max = cube.min + std::exp2(std::ceil(std::log2(Box{cube.min, bounds.max}.get_max_edge_length() + 1e-4)));

    std::shuffle(cloud.begin(), cloud.end(), std::mt19937(3));
    std::vector<std::set<std::array<std::int64_t, 3>>> occupied_cells(max_level + 1);
    for (const Point& point : cloud) {
        const glm::dvec3 normalized_position = (point.position - cube.min) / cube.size();
        std::string name = "r";
        for (double nodes_per_side = 1;; nodes_per_side *= 2) {
            const glm::i64vec3 cell(normalized_position * nodes_per_side * static_cast<double>(cells_per_side));
            if (occupied_cells[name.size() - 1].insert({cell.x, cell.y, cell.z}).second || name.size() > max_level)
                break;
            const glm::i64vec3 octant_bits = glm::i64vec3(normalized_position * nodes_per_side * 2.0) % std::int64_t{2};
            name += static_cast<char>('0' + 4 * octant_bits.x + 2 * octant_bits.y + octant_bits.z);
        }
        nodes[name].push_back(point);
    }
}

std::array<std::int32_t, 4> parse_node_key(const std::string& name) {
    std::array<std::int32_t, 4> key{};
    for (const char digit : name.substr(1)) {
        const int octant = digit - '0';
        key = {key[0] + 1, key[1] * 2 + octant / 4, key[2] * 2 + octant / 2 % 2, key[3] * 2 + octant % 2};
    }
    return key;
}

Box ReferenceOctree::get_node_bounds(const std::string& name) const {
    const auto [level, x, y, z] = parse_node_key(name);
    const glm::dvec3 size = cube.size() / std::exp2(level);
    return {cube.min + size * glm::dvec3(x, y, z), cube.min + size * glm::dvec3(x + 1, y + 1, z + 1)};
}

unsigned ReferenceOctree::get_child_mask(const std::string& name) const {
    unsigned mask = 0;
    for (unsigned octant = 0; octant < 8; ++octant) {
        if (nodes.contains(name + std::to_string(octant))) mask |= 1U << octant;
    }
    return mask;
}

std::vector<std::string> ReferenceOctree::list_page_nodes(const std::string& root_name, std::size_t level_count) const {
    std::vector<std::string> names;
    for (auto node = nodes.find(root_name); node != nodes.end() && node->first.starts_with(root_name); ++node) {
        if (node->first.size() <= root_name.size() + level_count) names.push_back(node->first);
    }
    std::ranges::sort(names, {}, [](const std::string& name) { return std::pair(name.size(), name); });
    return names;
}

bool ReferenceOctree::has_child_page(const std::string& name, const std::string& root_name,
                                     std::size_t level_count) const {
    return name.size() == root_name.size() + level_count && get_child_mask(name) != 0;
}

}  // namespace cairn::test
