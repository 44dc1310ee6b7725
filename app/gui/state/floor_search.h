#pragma once

#include <glm/vec3.hpp>

#include <cstdint>
#include <optional>
#include <span>

namespace cairn {

/// Each search falls back on the following ones if it finds no floor.
enum class FloorSearch : std::uint8_t {
    within_step,  ///< The level that one step up or down reaches.
    below,        ///< The highest level that is not above the position.
    lowest,
};

struct FloorQuery {
    glm::dvec3 position{0};
    FloorSearch search = FloorSearch::within_step;
    double eye_height = 1;  ///< The scale of the search.
    double max_step_height = 0;
};

/// The maximum horizontal distance of the points that `find_floor_height` uses, in multiples of `eye_height`.
inline constexpr double max_floor_search_radius = 2;

/// Returns the height of the floor at `query.position`. In that position and in `points`, z is up. A floor must
/// surround the position, so that walls, poles and noise do not count as one.
std::optional<double> find_floor_height(std::span<const glm::dvec3> points, const FloorQuery& query);

}  // namespace cairn
