#pragma once

#include "app/engine/settings/quantity.h"
#include "octree/core/interval.h"
#include "octree/query/point_filter.h"
#include "renderer/color/category_table.h"

#include <span>
#include <variant>
#include <vector>

namespace cairn {

/// Returns a quarter of the physical memory, in bytes.
double get_default_memory_limit();

/// Rendering settings. `get_setting_table` describes each member for the command line and the panel.
struct Settings {
    double point_budget = 2e6;
    bool is_budget_automatic = true;
    double point_size = 2;
    bool is_size_adaptive = true;
    double point_scale = 1;
    std::string point_shape = "circle";
    bool is_antialiased = true;
    bool is_high_quality = false;
    std::string color_mode = "auto";
    std::string color_map = "auto";
    Interval color_range;  ///< Empty selects the default range.
    CategoryTable category_table;
    std::string flat_color = format_rgb(neutral_gray);
    std::string missing_color = format_rgb(neutral_gray);
    double gamma = 1;
    double brightness = 1;
    bool uses_eye_dome = true;
    double eye_dome_strength = 1;
    double relief_strength = 1;
    double occlusion_strength = 1;
    double sun_azimuth_degrees = 315;
    bool is_sun_automatic = true;
    double sun_elevation_degrees = 45;
    std::string background = format_rgb(default_background);
    bool shows_legend = false;
    bool shows_scale_bar = false;
    bool shows_axes = false;
    bool shows_measurements = false;
    double fog_density = 1;
    std::string fog_color_map = "smoke";
    double fov_degrees = 60;
    bool is_orthographic = false;
    bool shows_node_boxes = false;
    bool shows_tile_boxes = false;
    std::string rasterizer = "auto";
    double memory_limit_bytes = get_default_memory_limit();
    PointFilter filter;  ///< Set by several options; not in the setting table.

    ToneAdjustment get_tone() const { return {gamma, brightness}; }
    bool has_overlays() const { return shows_legend || shows_scale_bar || shows_axes || shows_measurements; }
    bool operator==(const Settings&) const = default;
};

/// The state that determines whether a setting is applicable.
struct SettingContext {
    const Settings& settings;
    bool has_points = false;
    bool has_fog = false;
    bool has_ramp = false;
    double max_point_count = 0;
    bool has_categories = false;
    bool has_las_classes = false;  ///< The categories are LAS classes, to which no color map applies.
};

/// On the command line, `--key` and `--no-key`.
struct ToggleControl {
    bool Settings::* member;
};

struct NumberControl {
    double Settings::* member;
    Unit unit;
    Interval slider_range;
    Interval valid_range;
    /// A keyword accepted instead of a number, and the flag that it sets.
    std::string_view keyword{};
    bool Settings::* keyword_flag = nullptr;
    double SettingContext::* slider_max = nullptr;  ///< If set, overrides the upper bound of `slider_range`.
};

struct ChoiceControl {
    std::string Settings::* member;
    std::vector<std::string> choices;
    bool accepts_attribute = false;  ///< Any attribute name is also accepted.
};

/// "#rrggbb".
struct ColorControl {
    std::string Settings::* member;
    bool accepts_transparent = false;  ///< "transparent" is also accepted.
};

/// "none", the path of a CSV file, or its content. Formatted as the content, so that a project is self-contained.
struct CategoryControl {
    CategoryTable Settings::* member;
};

/// "auto" or "LOW..HIGH".
struct RangeControl {
    Interval Settings::* member;
};

/// Determines where a setting is persisted.
enum class SettingScope : std::uint8_t {
    preference,  ///< Stored in projects and in the user's preferences.
    data,        ///< Stored only in projects.
    machine,     ///< Stored only in the user's preferences.
};

struct Setting {
    std::string_view key;
    std::string_view label;
    std::string_view section;  ///< The panel section.
    std::string_view help;
    std::variant<ToggleControl, NumberControl, ChoiceControl, ColorControl, CategoryControl, RangeControl> control;
    bool (*is_applicable)(const SettingContext&) = nullptr;  ///< Null if always applicable.
    SettingScope scope = SettingScope::preference;
};

std::span<const Setting> get_setting_table();

void copy_setting(const Setting& setting, const Settings& source, Settings& destination);

/// Copies the settings with `SettingScope::machine`, which projects omit.
void copy_machine_settings(const Settings& source, Settings& destination);

/// Sets `setting` from `text`; a toggle accepts "true" or "false". Throws an `Error` that describes the valid values.
void parse_setting(const Setting& setting, const std::string& text, Settings& settings);

/// Formats the current value in the syntax of `parse_setting`.
std::string format_setting(const Setting& setting, const Settings& settings);

/// Returns the accepted values in usage-line syntax.
std::string get_value_syntax(const Setting& setting);

}  // namespace cairn
