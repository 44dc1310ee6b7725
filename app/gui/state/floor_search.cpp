#include "app/gui/state/floor_search.h"

#include "octree/core/interval.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <vector>

namespace cairn {
namespace {

constexpr std::size_t sector_count = 8;
constexpr std::size_t min_floor_sector_count = 5;
constexpr double max_ledge_step_count = 3;

/// Sparse data and holes need the larger radii. In multiples of the eye height.
constexpr std::array search_radii{0.25, 0.5, 1.0, max_floor_search_radius};

struct FloorSector {
    Interval heights;
    bool is_obstructed = false;
};

std::size_t get_sector_index(const glm::dvec3& offset) {
    return (offset.x < 0 ? 4U : 0U) + (offset.y < 0 ? 2U : 0U) + (std::abs(offset.x) < std::abs(offset.y) ? 1U : 0U);
}

/// Returns the heights, relative to `query.position`, at which the floor may be.
Interval get_search_range(const FloorQuery& query) {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    if (query.search == FloorSearch::within_step) return {-query.max_step_height, query.max_step_height};
    return {-infinity, query.search == FloorSearch::below ? 0.1 * query.eye_height : infinity};
}

double get_sector_floor(const FloorSector& sector, const FloorQuery& query) {
    if (query.search == FloorSearch::lowest) return sector.heights.low;
    if (!sector.is_obstructed) return sector.heights.high;
    // The floor is at the base of a wall or of vegetation, unless that continues downward.
    const bool has_base = sector.heights.low > query.position.z - query.max_step_height / 2;
    return has_base ? sector.heights.low : query.position.z;
}

/// Returns the median of the floor heights in the sectors of the disk with `radius`.
std::optional<double> find_floor_in_disk(std::span<const glm::dvec3> points, const FloorQuery& query, double radius) {
    const Interval range = get_search_range(query);
    std::array<FloorSector, sector_count> sectors{};
    for (const glm::dvec3& point : points) {
        const glm::dvec3 offset = point - query.position;
        if (offset.x * offset.x + offset.y * offset.y > radius * radius || offset.z < range.low) continue;
        FloorSector& sector = sectors[get_sector_index(offset)];
        if (offset.z <= range.high) {
            sector.heights.expand(point.z);
        } else if (query.search == FloorSearch::within_step && offset.z < query.eye_height) {
            sector.is_obstructed = true;
        }
    }
    std::vector<double> heights;
    for (const FloorSector& sector : sectors) {
        if (!sector.heights.empty()) heights.push_back(get_sector_floor(sector, query));
    }
    if (heights.size() < min_floor_sector_count) return std::nullopt;
    std::ranges::sort(heights);
    const double median = heights[(heights.size() - 1) / 2];
    // Sectors disagree if they have found different levels, which are too sparse for this radius.
    const auto agreeing_count = static_cast<std::size_t>(
        std::ranges::count_if(heights, [&](double height) { return std::abs(height - median) <= radius; }));
    return agreeing_count >= min_floor_sector_count ? std::optional(median) : std::nullopt;
}

}  // namespace

std::optional<double> find_floor_height(std::span<const glm::dvec3> points, const FloorQuery& query) {
    for (const FloorSearch search : {FloorSearch::within_step, FloorSearch::below, FloorSearch::lowest}) {
        if (search < query.search) continue;
        FloorQuery current_query = query;
        current_query.search = search;
        // Climbing a low ledge is better than falling to a level under it.
        if (query.search == FloorSearch::within_step && search == FloorSearch::below)
            current_query.position.z += max_ledge_step_count * query.max_step_height;
        for (const double radius : search_radii) {
            // The lowest level is often occluded by a denser one, such as a canopy, so it needs a larger disk.
            if (search == FloorSearch::lowest && radius < 1) continue;
            // A step is at least one voxel, and a smaller disk would contain too few face centers.
            if (radius * query.eye_height < query.max_step_height) continue;
            if (const std::optional<double> height =
                    find_floor_in_disk(points, current_query, radius * query.eye_height))
                return height;
        }
    }
    return std::nullopt;
}

}  // namespace cairn
