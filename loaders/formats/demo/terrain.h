#pragma once

#include "loaders/formats/demo/survey_point.h"

#include <glm/vec2.hpp>

#include <vector>

namespace cairn {

/// The demo terrain: a river valley running north between mountains. Coordinates are in meters from the south-west
/// corner.
class Terrain {
public:
    static constexpr float side_length = 4096;
    static constexpr float village_y = 1500;
    static constexpr float village_radius = 330;
    static constexpr float street_spacing = 90;
    static constexpr float road_river_offset = 95;

    Terrain();

    float get_height(const glm::vec2& position) const;

    /// `height` must equal `get_height(position)`.
    SurveyPoint sample_point(const glm::vec2& xy, float height, float sun_visibility) const;

    /// Returns the probability of a tree at `position`.
    float get_tree_probability(const glm::vec2& position) const;

    float get_river_x(float y) const { return sample_river(y).x; }

    /// Returns 1 at the center of the village, falling to 0 at its edge.
    float get_village_weight(const glm::vec2& position) const;

    /// Returns the distance to the center line of the nearest road.
    float get_road_distance(const glm::vec2& position) const;

private:
    struct Sample {
        glm::vec3 normal;
        float height;
        float forest_density;
        float farmland_weight;
        float sun_visibility;
    };

    glm::vec2 sample_river(float y) const;
    Sample interpolate_sample(const glm::vec2& position) const;
    void cast_shadows();
    glm::vec3 compute_land_color(const glm::vec2& position, float height, const Sample& sample) const;

    std::vector<Sample> samples_;
    std::vector<glm::vec2> river_samples_;  ///< The river's x and water level for each meter of y.
};

}  // namespace cairn
