#include "renderer/color/palette.h"

#include "resources/embedded.h"

#include <fmt/core.h>
#include <glm/common.hpp>
#include <glm/exponential.hpp>
#include <glm/geometric.hpp>
#include <glm/gtc/color_space.hpp>
#include <glm/packing.hpp>
#include <glm/trigonometric.hpp>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <sstream>
#include <vector>

namespace cairn {
namespace {

Rgb swap_red_and_blue(std::uint32_t color) {
    return (color & 0xffU) << 16U | (color & 0xff00U) | (color >> 16U & 0xffU);
}

Palette interpolate_stops(const std::string& line) {
    std::istringstream stream(line);
    std::vector<glm::vec4> stops;
    for (std::string token; stream >> token;) stops.push_back(glm::unpackUnorm4x8(parse_rgb(token).value_or(0)));
    Palette palette{};
    for (std::size_t i = 0; i < palette.size(); ++i) {
        const float position = static_cast<float>(i * (stops.size() - 1)) / static_cast<float>(palette.size() - 1);
        const std::size_t stop_index = std::min(static_cast<std::size_t>(position), stops.size() - 2);
        palette[i] = glm::packUnorm4x8(
            glm::mix(stops[stop_index], stops[stop_index + 1], position - static_cast<float>(stop_index)));
    }
    return palette;
}

std::vector<ColorMap> read_color_maps(std::string_view file_name) {
    std::vector<ColorMap> maps;
    std::istringstream stream{std::string(get_embedded_file(file_name))};
    for (std::string name, stops; stream >> name && std::getline(stream, stops);)
        maps.push_back({name, interpolate_stops(stops)});
    return maps;
}

struct ClassTable {
    Palette colors{};
    std::array<std::string, 256> names;
};

ClassTable read_class_table() {
    constexpr float golden_angle = 2.39996F;
    constexpr std::size_t first_user_defined_class = 64;
    ClassTable table;
    for (std::size_t i = 0; i < table.colors.size(); ++i) {
        const glm::vec3 phases = static_cast<float>(i) * golden_angle + glm::vec3(0, 2.1F, 4.2F);
        table.colors[i] = glm::packUnorm4x8(glm::vec4(0.6F + 0.32F * glm::cos(phases), 0));
        table.names[i] = i < first_user_defined_class ? "Reserved" : "User defined";
    }
    std::istringstream stream{std::string(get_embedded_file("classes.txt"))};
    std::size_t class_code = 0;
    for (std::string color;
         stream >> class_code >> color >> std::ws && std::getline(stream, table.names.at(class_code));) {
        table.colors.at(class_code) = parse_rgb(color).value_or(0);
    }
    return table;
}

const ClassTable& get_class_table() {
    static const ClassTable table = read_class_table();
    return table;
}

/// Returns CIELAB L*, from 0 to 100.
float compute_lightness(Rgb color) {
    const float luminance =
        glm::dot(glm::convertSRGBToLinear(glm::vec3(glm::unpackUnorm4x8(color))), glm::vec3(0.2126F, 0.7152F, 0.0722F));
    return std::max(116 * std::cbrt(luminance) - 16, 0.0F);
}

std::vector<Rgb> read_label_colors() {
    std::vector<Rgb> colors;
    std::istringstream stream{std::string(get_embedded_file("labels.txt"))};
    for (std::string color; stream >> color;) colors.push_back(parse_rgb(color).value_or(0));
    return colors;
}

}  // namespace

std::optional<Rgb> parse_rgb(std::string_view text) {
    std::uint32_t value = 0;
    if (text.size() != 7 || text.front() != '#' || std::from_chars(&text[1], text.end(), value, 16).ptr != text.end()) {
        return std::nullopt;
    }
    return swap_red_and_blue(value);
}

std::string format_rgb(Rgb color) {
    return fmt::format("#{:06x}", swap_red_and_blue(color));
}

std::span<const ColorMap> get_ramps() {
    static const std::vector<ColorMap> maps = read_color_maps("ramps.txt");
    return maps;
}

const Palette* find_ramp(std::string_view name) {
    const auto match = std::ranges::find(get_ramps(), name, &ColorMap::name);
    return match == get_ramps().end() ? nullptr : &match->colors;
}

Palette fit_ramp_to_background(const Palette& ramp, Rgb background) {
    // Lighting darkens the points, so they need more contrast with a dark background than with a light one.
    constexpr float dark_contrast = 24;
    constexpr float light_contrast = 10;
    constexpr float max_dark_lightness = 25;
    constexpr float min_light_lightness = 85;
    constexpr std::size_t max_trim_count = 110;
    const float background_lightness = compute_lightness(background);
    const auto is_indistinct = [&](Rgb color) {
        const float difference = compute_lightness(color) - background_lightness;
        return (background_lightness < max_dark_lightness && difference < dark_contrast) ||
               (background_lightness > min_light_lightness && difference > -light_contrast);
    };
    std::size_t first = 0;
    std::size_t last = ramp.size() - 1;
    while (first < max_trim_count && is_indistinct(ramp[first])) ++first;
    while (ramp.size() - last < max_trim_count && is_indistinct(ramp[last])) --last;
    Palette fitted_ramp{};
    for (std::size_t i = 0; i < ramp.size(); ++i)
        fitted_ramp[i] = ramp[first + (i * (last - first) + ramp.size() / 2) / (ramp.size() - 1)];
    return fitted_ramp;
}

Rgb get_label_color(std::int64_t label) {
    // Each of these has a channel below the lattice's minimum, so it differs from all colors of the lattice.
    static const std::vector<Rgb> first_colors = read_label_colors();
    if (label >= 0 && label < std::ssize(first_colors)) return first_colors[static_cast<std::size_t>(label)];

    // A rank-1 lattice in the box of colors that are light enough. Multiplication modulo a prime is a permutation, and
    // this multiplier maps nearby labels far apart.
    constexpr std::int64_t red_blue_level_count = 208;
    constexpr std::int64_t green_level_count = 168;
    constexpr std::int64_t modulus = red_blue_level_count * green_level_count * red_blue_level_count - 1;
    constexpr std::int64_t multiplier = 4'697'836;
    const std::int64_t index = (label % modulus + modulus) * multiplier % modulus;
    const std::int64_t red = 255 - index / (green_level_count * red_blue_level_count);
    const std::int64_t green = 255 - index / red_blue_level_count % green_level_count;
    const std::int64_t blue = 255 - index % red_blue_level_count;
    return static_cast<Rgb>(red + 256 * (green + 256 * blue));
}

std::span<const ColorMap> get_fog_maps() {
    static const std::vector<ColorMap> maps = [] {
        std::vector<ColorMap> color_maps = read_color_maps("fog_maps.txt");
        color_maps.push_back(get_ramps().front());
        return color_maps;
    }();
    return maps;
}

const Palette& get_class_palette() {
    return get_class_table().colors;
}

std::string_view get_class_name(std::uint8_t class_code) {
    return get_class_table().names[class_code];
}

Rgb ToneAdjustment::operator()(Rgb color) const {
    const glm::dvec3 channels(glm::unpackUnorm4x8(color));
    return glm::packUnorm4x8(glm::vec4(glm::pow(channels, glm::dvec3(1 / gamma)) * brightness, 0));
}

}  // namespace cairn
