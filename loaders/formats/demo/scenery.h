#pragma once

#include "loaders/formats/demo/shape.h"
#include "loaders/formats/demo/terrain.h"

#include <vector>

namespace cairn {

/// The trees, houses and bridge of the valley demo, and their shadow map.
class Scenery {
public:
    /// Maximum horizontal distance of any part of a shape from its origin.
    static constexpr float max_shape_radius = 24;

    explicit Scenery(const Terrain& terrain);

    /// Sorted by `origin.y`.
    const std::vector<Shape>& get_shapes() const { return shapes_; }

    /// Returns 0 in full shadow and 1 in full sunlight.
    float get_sun_visibility(const glm::vec2& position) const;

private:
    struct House;

    void build_village(const Terrain& terrain);
    void build_house(const House& house);
    void build_bridge(const Terrain& terrain);
    void add_trees(const Terrain& terrain);
    void add_tree(const glm::vec3& base_position, std::uint32_t row, std::uint32_t column);
    void add_shadow(const glm::vec2& base_position, float height, float radius);

    std::vector<Shape> shapes_;
    std::vector<glm::vec3> building_footprints_;  ///< Center (x, y) and radius (z) of each building.
    std::vector<std::uint8_t> shadow_map_;
};

}  // namespace cairn
