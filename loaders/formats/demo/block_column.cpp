#include "loaders/formats/demo/block_column.h"

#include "loaders/formats/demo/noise.h"

#include <glm/geometric.hpp>

namespace cairn {
namespace {

constexpr int sea_level = 64;
constexpr int tree_cell_size = 8;

/// At this level and coarser, forests and seas are represented only by the ground color.
constexpr int min_color_only_level = 3;

constexpr glm::vec3 sea_color{47, 108, 196};
constexpr unsigned sea_opacity = 151;

float compute_fractal_noise(const glm::vec2& position, float wavelength, int octave_count, std::uint32_t seed) {
    float sum = 0;
    float weight = 0.5F;
    // Each octave is rotated to hide the noise lattice.
    for (glm::vec2 noise_position = position / wavelength + 40.0F; octave_count > 0; --octave_count, weight *= 0.5F) {
        sum += weight * sample_value_noise(noise_position, seed++);
        noise_position = glm::vec2(1.6F * noise_position.x + 1.2F * noise_position.y,
                                   glm::abs(1.6F * noise_position.y - 1.2F * noise_position.x + 3000));
    }
    return sum + weight;
}

struct TerrainSample {
    float height = 0;
    float ruggedness = 0;
    float forest_density = 0;  ///< Fraction of cells that contain a tree.
    float dryness = 0;

    explicit TerrainSample(const glm::vec2& position) {
        const float continent = compute_fractal_noise(position, 1500, 4, 1);
        const float ridge = 1 - glm::abs(2 * compute_fractal_noise(position, 380, 4, 10) - 1);
        const float hills = compute_fractal_noise(position, 120, 4, 20);
        ruggedness = glm::smoothstep(0.47F, 0.7F, continent);
        height = sea_level + 120 * (continent - 0.42F) + (30 + 50 * ruggedness) * (hills - 0.5F) +
                 150 * ruggedness * ridge * ridge * ridge;
        height = glm::clamp(height, 30.0F, float{world_height});
        dryness = glm::smoothstep(0.55F, 0.8F, compute_fractal_noise(position, 1500, 2, 30));
        forest_density =
            glm::smoothstep(0.42F, 0.62F, compute_fractal_noise(position, 260, 2, 40)) * (1 - dryness) * 0.85F + 0.012F;
        if (height < sea_level + 3 || height > 150) forest_density = 0;
    }

    bool has_firs() const { return height > 100; }
    glm::vec3 get_leaf_color() const { return has_firs() ? glm::vec3(46, 98, 62) : glm::vec3(62, 132, 48); }

    /// `noise_value` is in [0, 1] and dithers the boundaries between ground types.
    glm::vec3 get_ground_color(float noise_value) const {
        const float jittered_height = height + 22 * (noise_value - 0.5F);
        if (height < sea_level + 2)
            return glm::mix(glm::vec3(34, 56, 84), glm::vec3(224, 208, 158), glm::smoothstep(42.0F, 65.0F, height));
        if (jittered_height > 192) return {242, 246, 250};
        if (jittered_height > 148) return {134, 130, 126};
        return glm::mix(glm::mix(glm::vec3(112, 168, 72), glm::vec3(98, 138, 78), ruggedness), glm::vec3(186, 178, 96),
                        dryness);
    }
};

int to_block_height(float height, int level) {
    return static_cast<int>(std::ceil(std::ldexp(height, -level)));
}

/// Each cell has at most one tree, which lies entirely within the cell.
void add_tree(BlockColumn& column, const glm::ivec2& position, int level) {
    const glm::uvec2 cell(position / tree_cell_size);
    const std::uint32_t cell_hash = hash_integers(cell.x, cell.y, 50);
    const glm::ivec2 trunk_position =
        glm::ivec2(cell) * tree_cell_size + 2 + glm::ivec2(cell_hash & 3U, cell_hash >> 2U & 3U);
    const glm::ivec2 offset = glm::abs(position - trunk_position);
    if (offset.x > 2 || offset.y > 2 || offset.x + offset.y == 4) return;
    const TerrainSample terrain(trunk_position);
    if (hash_to_unit_float(cell.x, cell.y, 51) >= terrain.forest_density) return;

    const int trunk_distance = std::max(offset.x, offset.y);
    const float crown_base = std::ceil(terrain.height) + static_cast<float>(2 + (cell_hash >> 4U) % 3);
    const int crown_height = terrain.has_firs() ? 9 - 2 * trunk_distance - offset.x - offset.y
                                                : 4 - (offset.x + offset.y) / 2 - trunk_distance / 2;
    column.crown_bottom = static_cast<int>(crown_base) >> level;
    column.crown_top = to_block_height(crown_base + static_cast<float>(crown_height), level);
    column.crown_block =
        make_block(pack_rgb(terrain.get_leaf_color() * (0.85F + 0.35F * hash_to_unit_float(cell.x, cell.y, 52)))) &
        ~full_bit;
    if (trunk_distance == 0 && level == 0) column.trunk_block = make_block(0x2f4c68);
}

}  // namespace

BlockColumn BlockColumn::generate(const glm::ivec2& position, int level) {
    const glm::ivec2 center = position * (1 << level) + (1 << level) / 2;
    if (center != glm::clamp(center, 0, world_size - 1)) return {};
    const TerrainSample terrain(center);
    const float noise_value =
        hash_to_unit_float(static_cast<std::uint32_t>(center.x), static_cast<std::uint32_t>(center.y), 60);
    glm::vec3 color = terrain.get_ground_color(noise_value) * (1 - 0.07F * noise_value / static_cast<float>(1 + level));

    BlockColumn column{to_block_height(terrain.height, level), to_block_height(sea_level, level)};
    if (terrain.height <= sea_level - 1 &&
        (level >= min_color_only_level || column.ground_height == column.water_height)) {
        color = glm::mix(color, sea_color, float{sea_opacity} / 255);
        column.ground_height = column.water_height;
    }
    if (level >= min_color_only_level) {
        color = glm::mix(color, terrain.get_leaf_color() * 0.72F, 0.6F * terrain.forest_density);
    } else if (terrain.forest_density > 0) {
        add_tree(column, center, level);
    }
    column.surface_block = make_block(pack_rgb(color));
    const bool is_grass = terrain.height >= sea_level + 2 && terrain.height < 140;
    column.soil_block = is_grass && level == 0 ? make_block(0x436086) : column.surface_block;
    return column;
}

Voxel BlockColumn::get_block(int z) const {
    if (z < ground_height - soil_depth) return rock_block;
    if (z < ground_height)
        return (z == ground_height - 1 ? surface_block : soil_block) & (z < ground_height - 2 ? ~0U : ~full_bit);
    if (z < water_height) return make_block(pack_rgb(sea_color), sea_opacity);
    if (z < crown_bottom) return trunk_block;
    return z < crown_top ? crown_block : 0;
}

}  // namespace cairn
