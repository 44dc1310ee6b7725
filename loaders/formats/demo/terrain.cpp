#include "loaders/formats/demo/terrain.h"

#include "loaders/formats/demo/noise.h"

#include <tbb/parallel_for.h>

#include <array>
#include <cmath>
#include <numbers>

namespace cairn {
namespace {

using glm::mix;
using glm::smoothstep;
using glm::vec2;
using glm::vec3;

constexpr float sample_spacing = 8;
constexpr std::size_t samples_per_row = 516;  // Includes padding for cubic interpolation: one before, three after.
constexpr float river_half_width = 17;
constexpr float road_half_width = 3.2F;

float compute_valley_x(float y) {
    return 2048 + 330 * std::sin(y / 620 + 0.6F);
}

float compute_floor_height(float y) {
    return 12 + y * 0.008F;
}

float compute_mountain_weight(const vec2& position) {
    return smoothstep(280.0F, 1750.0F,
                      std::abs(position.x - compute_valley_x(position.y)) +
                          240 * (sample_value_noise((position + 99.0F) / 420.0F, 1) - 0.5F));
}

float compute_base_height(const vec2& position, float mountain_weight) {
    float ridge_sum = 0;
    float weight = 0.55F;
    vec2 noise_position = position / 1250.0F;
    for (std::uint32_t octave = 0; octave < 6; ++octave) {
        const float crest = 1 - std::abs(2 * sample_value_noise(noise_position + 256.0F, 10 + octave) - 1);
        ridge_sum += weight * crest;
        weight *= 0.30F + 0.14F * crest;
        // Each octave is rotated to hide the noise lattice.
        noise_position =
            vec2(1.6F * noise_position.x + 1.2F * noise_position.y, 1.6F * noise_position.y - 1.2F * noise_position.x);
    }
    return compute_floor_height(position.y) + 2.5F + 3 * sample_value_noise((position + 99.0F) / 140.0F, 2) +
           mountain_weight * (200 + 620 * ridge_sum * ridge_sum);
}

std::array<float, 4> compute_catmull_rom_weights(float t) {
    return {((-0.5F * t + 1) * t - 0.5F) * t, (1.5F * t - 2.5F) * t * t + 1, ((-1.5F * t + 2) * t + 0.5F) * t,
            (0.5F * t - 0.5F) * t * t};
}

vec3 compute_field_color(const vec2& position) {
    constexpr std::array crop_colors{vec3(0.72F, 0.63F, 0.30F), vec3(0.36F, 0.50F, 0.20F), vec3(0.47F, 0.56F, 0.23F),
                                     vec3(0.46F, 0.36F, 0.25F), vec3(0.31F, 0.45F, 0.19F), vec3(0.62F, 0.62F, 0.27F)};
    const vec2 rotated_position(0.95F * position.x + 0.31F * position.y,
                                2000 - 0.31F * position.x + 0.95F * position.y);
    const float strip_coordinate = rotated_position.y / 75;
    const float plot_coordinate =
        rotated_position.x / 130 + hash_to_unit_float(static_cast<std::uint32_t>(strip_coordinate));
    if (glm::fract(strip_coordinate) < 0.03F || glm::fract(plot_coordinate) < 0.02F) return {0.25F, 0.37F, 0.16F};
    const std::uint32_t field_hash =
        hash_integers(static_cast<std::uint32_t>(strip_coordinate), static_cast<std::uint32_t>(plot_coordinate));
    const float furrow =
        std::abs(glm::fract(((field_hash & 64U) != 0 ? rotated_position.x : rotated_position.y) / 2.5F) - 0.5F);
    return crop_colors[field_hash % crop_colors.size()] * (0.94F + 0.24F * furrow);
}

}  // namespace

Terrain::Terrain()
    : samples_(samples_per_row * samples_per_row), river_samples_(static_cast<std::size_t>(side_length) + 2) {
    for (std::size_t row = 0; row < river_samples_.size(); ++row) {
        const auto y = static_cast<float>(row);
        river_samples_[row] = {compute_valley_x(y) + 75 * std::sin(y / 190 + 1.9F) + 14 * std::sin(y / 71),
                               compute_floor_height(y)};
    }
    tbb::parallel_for(std::size_t{0}, samples_per_row, [&](std::size_t row) {
        for (std::size_t column = 0; column < samples_per_row; ++column) {
            const vec2 position = (vec2(column, row) - 1.0F) * sample_spacing;
            const float mountain_weight = compute_mountain_weight(position);
            Sample& sample = samples_[row * samples_per_row + column];
            sample.height = compute_base_height(position, mountain_weight);
            sample.farmland_weight = 1 - smoothstep(0.015F, 0.035F, mountain_weight);
            const float forest_noise = 0.7F * sample_value_noise((position + 99.0F) / 260.0F, 3) +
                                       0.3F * sample_value_noise((position + 99.0F) / 60.0F, 4);
            sample.forest_density = (1 - sample.farmland_weight) * smoothstep(0.36F, 0.52F, forest_noise) *
                                    (1 - smoothstep(280.0F, 430.0F, sample.height));
        }
    });
    for (std::size_t i = samples_per_row; i + samples_per_row < samples_.size(); ++i) {
        samples_[i].normal = glm::normalize(
            vec3(samples_[i - 1].height - samples_[i + 1].height,
                 samples_[i - samples_per_row].height - samples_[i + samples_per_row].height, 2 * sample_spacing));
    }
    cast_shadows();
}

// `valley_sun_direction` is close enough to south-west for shadows to be swept along the grid diagonal.
void Terrain::cast_shadows() {
    const float shadow_drop = sample_spacing * std::numbers::sqrt2_v<float> * valley_sun_direction.z /
                              glm::length(vec2(valley_sun_direction));
    std::vector<float> shadow_top(samples_.size());
    for (std::size_t i = 0; i < samples_.size(); ++i) {
        const bool is_on_edge = i < samples_per_row || i % samples_per_row == 0;
        const float incoming_shadow_height = is_on_edge ? 0 : shadow_top[i - samples_per_row - 1] - shadow_drop;
        samples_[i].sun_visibility = 1 - smoothstep(-4.0F, 8.0F, incoming_shadow_height - samples_[i].height);
        shadow_top[i] = std::max(incoming_shadow_height, samples_[i].height);
    }
}

vec2 Terrain::sample_river(float y) const {
    const float clamped_y = glm::clamp(y, 0.0F, side_length);
    const auto row = static_cast<std::size_t>(clamped_y);
    return mix(river_samples_[row], river_samples_[row + 1], clamped_y - static_cast<float>(row));
}

Terrain::Sample Terrain::interpolate_sample(const vec2& position) const {
    const glm::uvec2 cell(position / sample_spacing);
    const vec2 t = position / sample_spacing - vec2(cell);
    const Sample* first_sample = &samples_[(cell.y + 1) * samples_per_row + cell.x + 1];
    const auto interpolate_member = [&](auto Sample::* member) {
        return mix(mix(first_sample[0].*member, first_sample[1].*member, t.x),
                   mix(first_sample[samples_per_row].*member, first_sample[samples_per_row + 1].*member, t.x), t.y);
    };
    return {interpolate_member(&Sample::normal), interpolate_member(&Sample::height),
            interpolate_member(&Sample::forest_density), interpolate_member(&Sample::farmland_weight),
            interpolate_member(&Sample::sun_visibility)};
}

float Terrain::get_height(const vec2& position) const {
    const glm::uvec2 cell(position / sample_spacing);
    const std::array x_weights = compute_catmull_rom_weights(position.x / sample_spacing - static_cast<float>(cell.x));
    const std::array y_weights = compute_catmull_rom_weights(position.y / sample_spacing - static_cast<float>(cell.y));
    float land_height = 0;
    for (std::size_t row = 0; row < 4; ++row) {
        const Sample* first_sample = &samples_[(cell.y + row) * samples_per_row + cell.x];
        land_height += y_weights[row] * (x_weights[0] * first_sample[0].height + x_weights[1] * first_sample[1].height +
                                         x_weights[2] * first_sample[2].height + x_weights[3] * first_sample[3].height);
    }
    const vec2 river = sample_river(position.y);
    return mix(river.y, land_height,
               smoothstep(river_half_width, river_half_width + 14, std::abs(position.x - river.x)));
}

float Terrain::get_village_weight(const vec2& position) const {
    const vec2 center(get_river_x(village_y) + road_river_offset / 2, village_y);
    return std::max(0.0F, 1 - glm::length((position - center) * vec2(1.25F, 1)) / village_radius);
}

float Terrain::get_road_distance(const vec2& position) const {
    const float river_offset_x = position.x - get_river_x(position.y);
    const float main_road_distance = std::abs(river_offset_x - road_river_offset);
    if (get_village_weight(position) == 0) return main_road_distance;
    const float street_distance = std::abs(std::remainder(position.y - village_y, street_spacing));
    const bool crosses_river = std::abs(position.y - village_y) < street_spacing / 2;
    return std::abs(river_offset_x) > (crosses_river ? river_half_width + 12 : 42)
               ? std::min(main_road_distance, street_distance)
               : main_road_distance;
}

float Terrain::get_tree_probability(const vec2& position) const {
    const float river_distance = std::abs(position.x - get_river_x(position.y));
    if (river_distance < river_half_width + 9 || get_road_distance(position) < road_half_width + 5) return 0;
    const Sample sample = interpolate_sample(position);
    const float bank_probability = river_distance < river_half_width + 24 ? 0.35F : 0;
    const float base_probability = get_village_weight(position) > 0 ? 0.12F : 0.004F;
    return std::max({sample.forest_density * smoothstep(0.66F, 0.78F, sample.normal.z), bank_probability,
                     base_probability * sample.farmland_weight});
}

vec3 Terrain::compute_land_color(const vec2& position, float height, const Sample& sample) const {
    const float coarse_noise = sample_value_noise(position / 21.0F, 5);
    const float fine_noise = sample_value_noise(position / 1.7F, 6);
    vec3 color = mix(vec3(0.33F, 0.47F, 0.20F), vec3(0.52F, 0.52F, 0.28F),
                     0.35F * coarse_noise + 0.65F * smoothstep(120.0F, 480.0F, height));
    if (sample.farmland_weight > 0.5F && get_village_weight(position) == 0 &&
        std::abs(position.x - get_river_x(position.y)) > 48)
        color = compute_field_color(position);
    color = mix(color, vec3(0.20F, 0.27F, 0.14F), 0.8F * sample.forest_density);

    const float jittered_normal_z = sample.normal.z + 0.10F * (coarse_noise - 0.5F) + 0.04F * (fine_noise - 0.5F);
    const float rock_weight = std::max(1 - smoothstep(0.66F, 0.74F, jittered_normal_z),
                                       smoothstep(440.0F, 540.0F, height + 70 * coarse_noise));
    color = mix(color, mix(vec3(0.42F, 0.39F, 0.37F), vec3(0.57F, 0.53F, 0.48F), coarse_noise), rock_weight);
    const float snow_weight = smoothstep(560.0F, 590.0F, height + 260 * (jittered_normal_z - 0.75F));
    return mix(color * (0.92F + 0.16F * fine_noise), vec3(0.92F, 0.93F, 0.96F), snow_weight);
}

SurveyPoint Terrain::sample_point(const vec2& xy, float height, float sun_visibility) const {
    const Sample sample = interpolate_sample(xy);
    const vec3 light = compute_lighting(sample.normal, sample.sun_visibility * sun_visibility);
    const vec3 position(xy, height);
    const float river_distance = std::abs(xy.x - get_river_x(xy.y));
    if (river_distance < river_half_width) {
        const vec3 water_color =
            mix(vec3(0.13F, 0.36F, 0.50F), vec3(0.28F, 0.54F, 0.58F), river_distance / river_half_width);
        return {position, water_color * light * (0.92F + 0.16F * sample_value_noise(xy / vec2(1.5F, 6), 7)),
                SurveyClass::water};
    }
    if (const float road_distance = get_road_distance(xy); road_distance < road_half_width) {
        const bool is_road_marking = road_distance < 0.12F && glm::fract((xy.x + xy.y) / 8) < 0.5F;
        return {position, (is_road_marking ? vec3(0.85F) : vec3(0.40F, 0.39F, 0.38F)) * light, SurveyClass::road};
    }
    const float gravel_weight = 1 - smoothstep(river_half_width + 2, river_half_width + 7, river_distance);
    return {position, mix(compute_land_color(xy, height, sample), vec3(0.64F, 0.60F, 0.50F), gravel_weight) * light,
            SurveyClass::ground};
}

}  // namespace cairn
