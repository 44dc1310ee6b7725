#pragma once

#include "octree/core/interval.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace cairn {

enum class ScalarType : std::uint8_t { uint8, int8, uint16, int16, uint32, int32, uint64, int64, float32, float64 };

/// Calls `visitor` with a zero of the C++ type that corresponds to `type`.
template <typename Visitor>
auto visit_scalar_type(ScalarType type, const Visitor& visitor) {
    switch (type) {
        case ScalarType::uint8: return visitor(std::uint8_t{});
        case ScalarType::int8: return visitor(std::int8_t{});
        case ScalarType::uint16: return visitor(std::uint16_t{});
        case ScalarType::int16: return visitor(std::int16_t{});
        case ScalarType::uint32: return visitor(std::uint32_t{});
        case ScalarType::int32: return visitor(std::int32_t{});
        case ScalarType::uint64: return visitor(std::uint64_t{});
        case ScalarType::int64: return visitor(std::int64_t{});
        case ScalarType::float32: return visitor(float{});
        case ScalarType::float64: break;
    }
    return visitor(double{});
}

std::size_t get_scalar_size(ScalarType type);

inline bool is_integer(ScalarType type) {
    return type != ScalarType::float32 && type != ScalarType::float64;
}

/// Returns "uint8" to "int64", "float" or "double".
std::string_view get_scalar_type_name(ScalarType type);

/// The inverse of `get_scalar_type_name`. Throws if `name` is unknown.
ScalarType parse_scalar_type(std::string_view name);

/// One scalar per point. The decoded value is `stored * scale + offset`.
struct Attribute {
    std::string name;
    ScalarType type = ScalarType::uint8;
    double scale = 1;
    double offset = 0;
    Interval range{};  ///< The range declared in the metadata, or empty if none is declared.

    bool operator==(const Attribute&) const = default;
};

inline bool is_position(const Attribute& attribute) {
    return attribute.name == "x" || attribute.name == "y" || attribute.name == "z";
}

inline constexpr std::array<std::string_view, 3> color_channels{"red", "green", "blue"};
inline constexpr std::array<std::string_view, 3> normal_axes{"normal_x", "normal_y", "normal_z"};
inline constexpr std::string_view class_attribute = "classification";

/// Rounds a color channel `value` and clamps it to [0, 65535].
inline std::uint16_t to_channel_value(double value) {
    return static_cast<std::uint16_t>(std::min(65535.0, std::max(0.0, value + 0.5)));
}

/// Maps any spelling of a standard attribute ("GpsTime", "gps-time") to its canonical name. Returns other names
/// unchanged.
std::string get_canonical_name(std::string_view name);

/// Finds `name`, ignoring case and separators and resolving aliases. Returns nullptr if there is no match.
const Attribute* find_attribute(std::span<const Attribute> attributes, std::string_view name);

bool has_color(std::span<const Attribute> attributes);
bool has_normals(std::span<const Attribute> attributes);

}  // namespace cairn
