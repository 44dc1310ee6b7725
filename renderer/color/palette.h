#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace cairn {

/// 0x00BBGGRR. Voxel faces store their opacity in the top byte.
using Rgb = std::uint32_t;
using Palette = std::array<Rgb, 256>;

inline constexpr Rgb default_background = 0x271f1b;
/// The default for points that have no color of their own.
inline constexpr Rgb neutral_gray = 0xb4b4b4;

/// Parses "#rrggbb". Returns nullopt if `text` has another format.
std::optional<Rgb> parse_rgb(std::string_view text);
std::string format_rgb(Rgb color);

struct ColorMap {
    std::string name;
    Palette colors;
};

/// Ramps running from low to high values.
std::span<const ColorMap> get_ramps();

/// Returns nullptr if `get_ramps` has no ramp named `name`.
const Palette* find_ramp(std::string_view name);

/// Returns `ramp` stretched to omit the colors at its ends that are hard to distinguish from `background`.
Palette fit_ramp_to_background(const Palette& ramp, Rgb background);

/// Returns the default color of an integer label. Any 7 million consecutive labels have distinct colors.
Rgb get_label_color(std::int64_t label);

/// Color maps running from low to high fog density. The first map is the default.
std::span<const ColorMap> get_fog_maps();

/// Indexed by LAS class code. Nonstandard classes also get distinct colors.
const Palette& get_class_palette();

/// Returns the name defined by LAS 1.4.
std::string_view get_class_name(std::uint8_t class_code);

/// Gamma and brightness applied to all colors. The shading pass applies the same formula on the GPU.
struct ToneAdjustment {
    double gamma = 1;  ///< Values above 1 brighten dark colors.
    double brightness = 1;

    Rgb operator()(Rgb color) const;
    bool operator==(const ToneAdjustment&) const = default;
};

}  // namespace cairn
