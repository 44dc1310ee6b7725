#include "app/engine/settings/settings.h"

#include "app/engine/settings/category_csv.h"
#include "app/engine/settings/filter_parser.h"
#include "octree/core/error.h"
#include "octree/core/string_utils.h"
#include "octree/platform/system_memory.h"
#include "renderer/color/color_scheme.h"
#include "renderer/raster/rasterizer_factory.h"

#include <fmt/format.h>

#include <algorithm>

namespace cairn {
namespace {

constexpr double mebibyte = 1 << 20;

std::vector<std::string> get_color_map_names(std::span<const ColorMap> maps) {
    std::vector<std::string> names;
    std::ranges::transform(maps, std::back_inserter(names), &ColorMap::name);
    return names;
}

std::vector<Setting> make_setting_table() {
    using S = Settings;
    constexpr auto has_points = [](const SettingContext& context) { return context.has_points; };
    constexpr auto has_fog = [](const SettingContext& context) { return context.has_fog; };
    constexpr auto has_ramp = [](const SettingContext& context) { return context.has_ramp; };
    constexpr auto is_lit = [](const SettingContext& context) {
        return context.has_points && context.settings.uses_eye_dome;
    };
    const std::vector<std::string> color_modes{std::string(color_mode_auto), std::string(rgb_attribute),
                                               std::string(color_mode_elevation), std::string(normals_attribute),
                                               std::string(color_mode_flat)};
    std::vector<std::string> color_maps = get_color_map_names(get_ramps());
    color_maps.emplace(color_maps.begin(), color_map_auto);
    color_maps.emplace_back(color_map_categorical);
    return {
        {"budget", "Point budget", "Detail",
         "Maximum number of points and voxel faces to draw, such as 2M or 500k; auto adapts to the frame rate or the "
         "image size",
         NumberControl{&S::point_budget,
                       Unit::count,
                       {1e4, 1e8},
                       {1, 1e12},
                       "auto",
                       &S::is_budget_automatic,
                       &SettingContext::max_point_count}},
        {"point-size", "Point size", "Detail",
         "Point size in pixels; adaptive uses the minimum size that closes the gaps",
         NumberControl{&S::point_size, Unit::pixels, {1, 16}, {0.5, 256}, "adaptive", &S::is_size_adaptive},
         has_points},
        {"point-scale", "Adaptive scale", "Detail", "Scale factor for adaptive point sizes",
         NumberControl{&S::point_scale, Unit::factor, {0.25, 4}, {0.01, 100}},
         [](const SettingContext& context) { return context.has_points && context.settings.is_size_adaptive; }},
        {"point-shape", "Point shape", "Detail", "Shape of the points",
         ChoiceControl{&S::point_shape, {"circle", "square"}}, has_points},
        {"antialias", "Anti-aliasing", "Detail",
         "Takes four samples per pixel; in the window, only while the camera is stationary",
         ToggleControl{&S::is_antialiased}},
        {"high-quality", "High quality", "Detail",
         "Blends the points near the surface; in the window, only while the camera is stationary",
         ToggleControl{&S::is_high_quality}, has_points},
        {"color", "Color by", "Color",
         "Attribute to color by; auto selects the first that is not constant of rgb, elevation and the other "
         "attributes",
         ChoiceControl{&S::color_mode, color_modes, true}, nullptr, SettingScope::data},
        {"color-map", "Color map", "Color",
         "Color map for the attribute values; auto is gray for intensity, categorical for labels and IDs, and "
         "otherwise viridis",
         ChoiceControl{&S::color_map, color_maps},
         [](const SettingContext& context) {
             return context.has_ramp || (context.has_categories && !context.has_las_classes);
         }},
        {"color-range", "Range", "Color",
         "Value range of the color map; auto is the 1st to the 99th percentile of the points that pass the filters",
         RangeControl{&S::color_range}, has_ramp, SettingScope::data},
        {"categories", "Names and colors", "Color", "CSV file with a value, a name and a color for each class or label",
         CategoryControl{&S::category_table}, [](const SettingContext& context) { return context.has_categories; },
         SettingScope::data},
        {"flat-color", "Flat color", "Color", "Color of all points in the color mode flat",
         ColorControl{&S::flat_color},
         [](const SettingContext& context) { return context.settings.color_mode == color_mode_flat; }},
        {"gamma", "Gamma", "Appearance", "Gamma correction; values above 1 brighten dark colors",
         NumberControl{&S::gamma, Unit::factor, {0.25, 4}, {0.05, 20}}},
        {"brightness", "Brightness", "Appearance", "Factor that multiplies all colors",
         NumberControl{&S::brightness, Unit::factor, {0.25, 4}, {0.01, 100}}},
        {"background", "Background", "Appearance", "Background color", ColorControl{&S::background, true}},
        {"missing-color", "Missing color", "Appearance",
         "Color of the points that lack RGB or a value beside points that have one", ColorControl{&S::missing_color},
         has_points},
        {"edl", "Light the points", "Lighting",
         "Lights the points from the depth buffer, with eye-dome outlines, relief and ambient occlusion",
         ToggleControl{&S::uses_eye_dome}, has_points},
        {"edl-strength", "Outlines", "Lighting", "Strength of the edge darkening by eye-dome lighting",
         NumberControl{&S::eye_dome_strength, Unit::factor, {0.1, 10}, {0, 100}}, is_lit},
        {"relief", "Relief", "Lighting", "Strength of the directional light; 0 disables it",
         NumberControl{&S::relief_strength, Unit::factor, {0.1, 4}, {0, 10}}, is_lit},
        {"occlusion", "Occlusion", "Lighting", "Strength of the ambient occlusion; 0 disables it",
         NumberControl{&S::occlusion_strength, Unit::factor, {0.1, 4}, {0, 10}}, is_lit},
        {"sun-azimuth", "Sun azimuth", "Lighting",
         "Direction of the sun, in degrees clockwise from north; auto keeps it at the upper left of the view",
         NumberControl{&S::sun_azimuth_degrees, Unit::degrees, {1, 360}, {0, 360}, "auto", &S::is_sun_automatic},
         is_lit},
        {"sun-elevation", "Sun elevation", "Lighting", "Angle of the sun above the horizon, in degrees",
         NumberControl{&S::sun_elevation_degrees, Unit::degrees, {5, 90}, {0, 90}}, is_lit},
        {"legend", "Legend", "Overlays", "Shows a color legend, except for RGB colors from the data",
         ToggleControl{&S::shows_legend}},
        {"scale-bar", "Scale bar", "Overlays",
         "Shows a scale bar; in a perspective projection, valid at the image center",
         ToggleControl{&S::shows_scale_bar}},
        {"axes", "Axes", "Overlays", "Shows the directions of the X, Y and Z axes", ToggleControl{&S::shows_axes}},
        {"measurements", "Measurements", "Overlays", "Shows measurements, notes and the profile line",
         ToggleControl{&S::shows_measurements}},
        {"fog-density", "Density", "Fog", "Scale factor for the density of fog volumes",
         NumberControl{&S::fog_density, Unit::factor, {0.02, 50}, {0, 1e6}}, has_fog, SettingScope::data},
        {"fog-color", "Colors", "Fog", "Color map for fog volumes, from low to high density",
         ChoiceControl{&S::fog_color_map, get_color_map_names(get_fog_maps())}, has_fog},
        {"fov", "Field of view", "Camera", "Vertical field of view, in degrees",
         NumberControl{&S::fov_degrees, Unit::degrees, {15, 120}, {0.1, 170}}},
        {"ortho", "Orthographic", "Camera", "Uses an orthographic projection", ToggleControl{&S::is_orthographic},
         nullptr, SettingScope::data},
        {"boxes", "Node boxes", "Engine", "Outlines the octree nodes that are drawn, colored by level",
         ToggleControl{&S::shows_node_boxes}, nullptr, SettingScope::data},
        {"tiles", "Voxel tiles", "Engine", "Outlines the uniform regions of voxels, colored by size",
         ToggleControl{&S::shows_tile_boxes}, nullptr, SettingScope::data},
        {"rasterizer", "Rasterizer", "Engine", "Point rasterizer; auto selects the fastest that passes its self-test",
         ChoiceControl{&S::rasterizer, list_rasterizer_names()}, nullptr, SettingScope::machine},
        {"memory", "Memory limit", "Engine",
         "Memory limit, such as 512M or 4G, for the window's process or a command's nodes; default: a quarter of the "
         "physical memory",
         NumberControl{&S::memory_limit_bytes,
                       Unit::size_bytes,
                       {384 * mebibyte, 4 * get_default_memory_limit()},
                       {mebibyte, 1e15}},
         nullptr, SettingScope::machine},
    };
}

/// Each overload returns true if `text` is valid.
struct ParseVisitor {
    const std::string& text;
    Settings& settings;

    bool operator()(const ToggleControl& toggle) const {
        settings.*toggle.member = text == "true";
        return text == "true" || text == "false";
    }

    bool operator()(const NumberControl& number) const {
        if (number.keyword_flag != nullptr) {
            settings.*number.keyword_flag = text == number.keyword;
            if (text == number.keyword) return true;
        }
        const std::optional<double> value = parse_quantity(text, number.unit);
        if (!value) return false;
        if (*value < number.valid_range.low || *value > number.valid_range.high) {
            throw_error(DiagnosticCode::invalid_argument, "{} is out of range (expected {} to {})", make_excerpt(text),
                        number.valid_range.low, number.valid_range.high);
        }
        settings.*number.member = *value;
        return true;
    }

    bool operator()(const ChoiceControl& choice) const {
        const bool is_gray_alias = text == "grey" && !choice.accepts_attribute;
        const std::string& value = settings.*choice.member = is_gray_alias ? "gray" : text;
        return choice.accepts_attribute || std::ranges::count(choice.choices, value) > 0;
    }

    bool operator()(const ColorControl& color_control) const {
        settings.*color_control.member = text;
        return (color_control.accepts_transparent && text == "transparent") || parse_rgb(text).has_value();
    }

    bool operator()(const CategoryControl& category_control) const {
        CategoryTable& table = settings.*category_control.member = {};
        if (text != "none")
            table = text.find('\n') != std::string::npos ? parse_category_csv(text) : read_category_csv(text);
        return true;
    }

    bool operator()(const RangeControl& range_control) const {
        const Interval range = settings.*range_control.member = text == "auto" ? Interval{} : parse_interval(text);
        return range.empty() || std::isfinite(range.get_length());
    }
};

struct FormatVisitor {
    const Settings& settings;

    std::string operator()(const NumberControl& number) const {
        const bool is_keyword = number.keyword_flag != nullptr && settings.*number.keyword_flag;
        return is_keyword ? std::string(number.keyword) : fmt::to_string(settings.*number.member);
    }

    std::string operator()(const RangeControl& range_control) const {
        const Interval& range = settings.*range_control.member;
        return range.empty() ? "auto" : fmt::format("{}..{}", range.low, range.high);
    }

    std::string operator()(const CategoryControl& category_control) const {
        const CategoryTable& table = settings.*category_control.member;
        return table.styles ? format_category_csv(table) : "none";
    }

    std::string operator()(const auto& control) const { return fmt::to_string(settings.*control.member); }
};

struct SyntaxVisitor {
    std::string operator()(const ToggleControl& /*toggle*/) const { return "true|false"; }
    std::string operator()(const RangeControl& /*range_control*/) const { return "auto|LOW..HIGH"; }
    std::string operator()(const CategoryControl& /*category_control*/) const { return "none|FILE"; }

    std::string operator()(const ColorControl& color_control) const {
        return color_control.accepts_transparent ? "#RRGGBB|transparent" : "#RRGGBB";
    }

    std::string operator()(const NumberControl& number) const {
        constexpr std::array names{"POINTS", "BYTES", "PIXELS", "DEGREES", "FACTOR"};
        return fmt::format("{}{}{}", number.keyword, number.keyword.empty() ? "" : "|",
                           names.at(static_cast<std::size_t>(number.unit)));
    }

    std::string operator()(const ChoiceControl& choice) const {
        return fmt::format("{}{}", fmt::join(choice.choices, "|"), choice.accepts_attribute ? "|ATTRIBUTE" : "");
    }
};

}  // namespace

double get_default_memory_limit() {
    return static_cast<double>(get_physical_memory_bytes()) / 4;
}

std::span<const Setting> get_setting_table() {
    static const std::vector<Setting> table = make_setting_table();
    return table;
}

void parse_setting(const Setting& setting, const std::string& text, Settings& settings) {
    if (std::visit(ParseVisitor{text, settings}, setting.control)) return;
    const auto* choice = std::get_if<ChoiceControl>(&setting.control);
    throw_error(DiagnosticCode::invalid_argument, "invalid value \"{}\" (expected {}){}", make_excerpt(text),
                get_value_syntax(setting), choice != nullptr ? format_suggestion(text, choice->choices) : "");
}

void copy_setting(const Setting& setting, const Settings& source, Settings& destination) {
    parse_setting(setting, format_setting(setting, source), destination);
}

void copy_machine_settings(const Settings& source, Settings& destination) {
    for (const Setting& setting : get_setting_table()) {
        if (setting.scope == SettingScope::machine) copy_setting(setting, source, destination);
    }
}

std::string format_setting(const Setting& setting, const Settings& settings) {
    return std::visit(FormatVisitor{settings}, setting.control);
}

std::string get_value_syntax(const Setting& setting) {
    return std::visit(SyntaxVisitor{}, setting.control);
}

}  // namespace cairn
