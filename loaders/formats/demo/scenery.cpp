#include "loaders/formats/demo/scenery.h"

#include "loaders/formats/demo/noise.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace cairn {
namespace {

using glm::vec2;
using glm::vec3;
using ShapeType = Shape::Type;

constexpr float shadow_cell_size = 2;
constexpr std::size_t shadow_map_size = 2050;
constexpr float tree_spacing = 9;
constexpr vec3 up{0, 0, 1};

constexpr std::array wall_colors{vec3(0.90F, 0.87F, 0.80F), vec3(0.88F, 0.78F, 0.58F), vec3(0.82F, 0.68F, 0.58F),
                                 vec3(0.80F, 0.82F, 0.82F)};
constexpr std::array roof_colors{vec3(0.70F, 0.30F, 0.20F), vec3(0.60F, 0.26F, 0.19F), vec3(0.74F, 0.40F, 0.24F),
                                 vec3(0.33F, 0.33F, 0.37F)};

}  // namespace

struct Scenery::House {
    vec3 center;
    vec3 size;  ///< Length along the ridge, width across it, and height of the eaves.
    float roof_height;
    float angle;
    std::uint32_t style;
};

Scenery::Scenery(const Terrain& terrain) : shadow_map_(shadow_map_size * shadow_map_size) {
    build_village(terrain);
    build_bridge(terrain);
    add_trees(terrain);
    std::ranges::sort(shapes_, {}, [](const Shape& shape) { return shape.origin.y; });
}

void Scenery::build_village(const Terrain& terrain) {
    const auto project_to_ground = [&](const vec2& position) {
        return vec3(position, terrain.get_height(position) - 0.5F);
    };
    const vec2 church_position(terrain.get_river_x(Terrain::village_y + 42) + Terrain::road_river_offset + 42,
                               Terrain::village_y + 42);
    build_house({project_to_ground(church_position), {22, 12, 10}, 7, 0, 0});
    build_house({project_to_ground(church_position - vec2(14, 0)), {6.5F, 6.5F, 27}, 9, 0, 12});

    for (std::uint32_t row = 0; row < 28; ++row) {
        for (std::uint32_t column = 0; column < 28; ++column) {
            const auto get_random = [&](std::uint32_t stream_index) {
                return hash_to_unit_float(row, column, stream_index);
            };
            const float y = Terrain::village_y + (static_cast<float>(row) - 13.5F) * Terrain::street_spacing / 4;
            const vec2 position = vec2(terrain.get_river_x(y) + (static_cast<float>(column) - 12) * 21, y) +
                                  (vec2(get_random(0), get_random(1)) - 0.5F) * 3.0F;
            const float road_distance = terrain.get_road_distance(position);
            if (get_random(2) > terrain.get_village_weight(position) * (road_distance < 20 ? 4.0F : 0.9F) ||
                road_distance < 9.5F || std::abs(position.x - terrain.get_river_x(y)) < 44 ||
                glm::distance(position, church_position - vec2(4, 0)) < 27) {
                continue;
            }
            const float angle = (get_random(3) < 0.3F ? 1.57F : 0) + 0.2F * (get_random(4) - 0.5F);
            build_house({project_to_ground(position),
                         {10 + 5 * get_random(5), 7 + 2.5F * get_random(6), get_random(7) < 0.6F ? 6.5F : 4.0F},
                         3 + 1.5F * get_random(8),
                         angle,
                         hash_integers(row, column)});
        }
    }
}

void Scenery::build_house(const House& house) {
    constexpr float eave_width = 0.5F;
    const vec3 wall_color = wall_colors[house.style % wall_colors.size()];
    const vec3 roof_color = roof_colors[house.style / 4 % roof_colors.size()];
    const vec3 wall_vector = up * house.size.z;
    const vec3 ridge_vector = up * house.roof_height;
    for (const float side : {-1.0F, 1.0F}) {
        const vec3 direction = vec3(std::cos(house.angle), std::sin(house.angle), 0) * side;
        const vec3 length_vector = direction * house.size.x;
        const vec3 width_vector = glm::cross(up, direction) * house.size.y;
        const vec3 corner = house.center - (length_vector + width_vector) * 0.5F;
        const vec3 slope = width_vector * 0.5F + ridge_vector;
        const vec3 overhang = glm::normalize(slope) * eave_width;
        const auto add_face = [&](ShapeType type, const vec3& origin, const vec3& axis_u, const vec3& axis_v) {
            shapes_.push_back({type, SurveyClass::building, origin, axis_u, axis_v,
                               type == ShapeType::roof ? roof_color : wall_color});
        };
        add_face(ShapeType::wall, corner, length_vector, wall_vector);
        add_face(ShapeType::wall, corner + length_vector, width_vector, wall_vector);
        add_face(ShapeType::gable, corner + length_vector + wall_vector, width_vector, ridge_vector);
        add_face(ShapeType::roof, corner + wall_vector - overhang - direction * eave_width,
                 length_vector + direction * (2 * eave_width), slope + overhang);
    }
    building_footprints_.emplace_back(vec2(house.center), glm::length(vec2(house.size)) / 2);
    for (const float fraction : {0.2F, 0.6F}) add_shadow(house.center, house.size.z * fraction, house.size.x * 0.6F);
}

void Scenery::build_bridge(const Terrain& terrain) {
    constexpr int segment_count = 16;
    constexpr float half_length = 31;
    constexpr vec3 width(0, 7, 0);
    const vec2 center(terrain.get_river_x(Terrain::village_y), Terrain::village_y);
    const auto get_deck_point = [&](int segment_index) {
        const float fraction = static_cast<float>(segment_index) / segment_count;
        const float bank_height = glm::mix(terrain.get_height(center - vec2(half_length, 0)),
                                           terrain.get_height(center + vec2(half_length, 0)), fraction);
        return vec3(center.x + (2 * fraction - 1) * half_length, center.y - width.y / 2,
                    bank_height + 9 * fraction * (1 - fraction));
    };
    for (int segment_index = 0; segment_index < segment_count; ++segment_index) {
        const vec3 direction = get_deck_point(segment_index + 1) - get_deck_point(segment_index);
        shapes_.push_back({ShapeType::slab, SurveyClass::bridge, get_deck_point(segment_index), direction, width,
                           vec3(0.48F, 0.46F, 0.43F)});
        for (const vec3& edge : {get_deck_point(segment_index), get_deck_point(segment_index) + width}) {
            shapes_.push_back(
                {ShapeType::slab, SurveyClass::bridge, edge - up, direction, up * 2.0F, vec3(0.72F, 0.67F, 0.58F)});
        }
    }
}

void Scenery::add_trees(const Terrain& terrain) {
    const auto row_count = static_cast<std::uint32_t>(Terrain::side_length / tree_spacing);
    for (std::uint32_t row = 1; row + 1 < row_count; ++row) {
        for (std::uint32_t column = 1; column + 1 < row_count; ++column) {
            const auto get_random = [&](std::uint32_t stream_index) {
                return hash_to_unit_float(row, column, 20 + stream_index);
            };
            const vec2 position = (vec2(column, row) + vec2(get_random(0), get_random(1))) * tree_spacing;
            if (get_random(2) >= terrain.get_tree_probability(position)) continue;
            const auto overlaps_building = [&](const vec3& footprint) {
                return glm::distance(vec2(footprint), position) < footprint.z + 4;
            };
            if (terrain.get_village_weight(position) > 0 &&
                std::ranges::any_of(building_footprints_, overlaps_building))
                continue;
            add_tree({position, terrain.get_height(position)}, row, column);
        }
    }
}

void Scenery::add_tree(const vec3& base_position, std::uint32_t row, std::uint32_t column) {
    const auto get_random = [&](std::uint32_t stream_index) {
        return hash_to_unit_float(row, column, 20 + stream_index);
    };
    const bool is_conifer = get_random(3) < glm::smoothstep(30.0F, 170.0F, base_position.z);
    const float height = is_conifer ? 14 + 11 * get_random(4) : 8 + 7 * get_random(4);
    const float radius = height * (is_conifer ? 0.23F : 0.45F);
    const float crown_base_height = height * (is_conifer ? 0.12F : 0.2F);
    vec3 leaf_color = is_conifer ? glm::mix(vec3(0.14F, 0.30F, 0.19F), vec3(0.24F, 0.39F, 0.18F), get_random(5))
                                 : glm::mix(vec3(0.24F, 0.43F, 0.17F), vec3(0.46F, 0.55F, 0.19F), get_random(5));
    if (!is_conifer && get_random(6) < 0.14F)
        leaf_color = glm::mix(vec3(0.74F, 0.42F, 0.15F), vec3(0.76F, 0.62F, 0.19F), get_random(5));
    shapes_.push_back({is_conifer ? ShapeType::conifer : ShapeType::crown, SurveyClass::tree,
                       base_position + up * crown_base_height, vec3(radius), up * (height - crown_base_height),
                       leaf_color});
    shapes_.push_back({ShapeType::trunk, SurveyClass::tree, base_position, vec3(height / 40),
                       up * (crown_base_height * 2), vec3(0.33F, 0.25F, 0.18F)});
    add_shadow(base_position, height * 0.4F, radius * 1.1F);
}

void Scenery::add_shadow(const vec2& base_position, float height, float radius) {
    const vec2 center =
        (base_position - vec2(valley_sun_direction) * (height / valley_sun_direction.z)) / shadow_cell_size;
    const float radius_cells = radius / shadow_cell_size;
    const glm::uvec2 min_cell(glm::max(center - radius_cells + 1.0F, 0.0F));
    const glm::uvec2 max_cell(glm::min(center + radius_cells, static_cast<float>(shadow_map_size - 1)));
    for (std::size_t row = min_cell.y; row <= max_cell.y; ++row) {
        for (std::size_t column = min_cell.x; column <= max_cell.x; ++column) {
            const float shadow_strength =
                glm::clamp(radius_cells - glm::distance(vec2(column, row), center), 0.0F, 1.0F);
            std::uint8_t& shadow_value = shadow_map_[row * shadow_map_size + column];
            shadow_value = std::max(shadow_value, static_cast<std::uint8_t>(255 * shadow_strength));
        }
    }
}

float Scenery::get_sun_visibility(const vec2& position) const {
    const glm::uvec2 cell(position / shadow_cell_size);
    const vec2 t = position / shadow_cell_size - vec2(cell);
    const auto interpolate_row = [&](std::size_t row) {
        const std::uint8_t* row_values = &shadow_map_[row * shadow_map_size + cell.x];
        return glm::mix(static_cast<float>(row_values[0]), static_cast<float>(row_values[1]), t.x);
    };
    return 1 - glm::mix(interpolate_row(cell.y), interpolate_row(cell.y + 1), t.y) / 255;
}

}  // namespace cairn
