#pragma once

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/vec3.hpp>

#include <cstdint>

namespace cairn {

/// The LAS classes that the demo uses.
enum class SurveyClass : std::uint8_t { ground = 2, tree = 5, building = 6, water = 9, road = 11, bridge = 17 };

struct SurveyPoint {
    glm::vec3 position;
    glm::vec3 color;  ///< In [0, 1], with lighting applied.
    SurveyClass classification;
};

inline constexpr glm::vec3 valley_sun_direction{-0.55F, -0.48F, 0.68F};

/// Returns the sum of sunlight and ambient sky light for `normal`. `sun_visibility` is 0 in full shadow.
inline glm::vec3 compute_lighting(const glm::vec3& normal, float sun_visibility = 1) {
    const float sun_intensity = glm::max(glm::dot(normal, valley_sun_direction), 0.0F) * sun_visibility;
    return glm::vec3(0.52F, 0.57F, 0.68F) + glm::vec3(0.80F, 0.72F, 0.54F) * sun_intensity;
}

}  // namespace cairn
