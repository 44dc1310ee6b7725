#include "octree/points/attribute.h"

#include "octree/core/error.h"
#include "octree/core/string_utils.h"

#include <algorithm>
#include <cctype>
#include <utility>

namespace cairn {
namespace {

constexpr std::array<std::string_view, 10> type_names{"uint8", "int8",   "uint16", "int16", "uint32",
                                                      "int32", "uint64", "int64",  "float", "double"};

constexpr auto canonical_names = std::to_array<std::string_view>({"x",
                                                                  "y",
                                                                  "z",
                                                                  "red",
                                                                  "green",
                                                                  "blue",
                                                                  "near_infrared",
                                                                  "intensity",
                                                                  "classification",
                                                                  "return_number",
                                                                  "number_of_returns",
                                                                  "scan_direction",
                                                                  "edge_of_flight_line",
                                                                  "synthetic",
                                                                  "key_point",
                                                                  "withheld",
                                                                  "overlap",
                                                                  "scanner_channel",
                                                                  "scan_angle",
                                                                  "user_data",
                                                                  "point_source_id",
                                                                  "gps_time",
                                                                  "normal_x",
                                                                  "normal_y",
                                                                  "normal_z"});

constexpr auto aliases = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"b", "blue"},
    {"class", "classification"},
    {"diffuseblue", "blue"},
    {"diffusegreen", "green"},
    {"diffusered", "red"},
    {"g", "green"},
    {"infrared", "near_infrared"},
    {"nir", "near_infrared"},
    {"nx", "normal_x"},
    {"ny", "normal_y"},
    {"nz", "normal_z"},
    {"r", "red"},
    {"scananglerank", "scan_angle"},
    {"scanchannel", "scanner_channel"},
    {"scandirectionflag", "scan_direction"},
    {"sourceid", "point_source_id"},
});

std::string normalize_name(std::string_view name) {
    std::string result;
    for (const char character : name) {
        if (character != ' ' && character != '_' && character != '-') {
            result += static_cast<char>(std::tolower(static_cast<unsigned char>(character)));
        }
    }
    return result;
}

bool has_all_attributes(std::span<const Attribute> attributes, std::span<const std::string_view> names) {
    return std::ranges::all_of(names, [&](std::string_view name) {
        return std::ranges::find(attributes, name, &Attribute::name) != attributes.end();
    });
}

}  // namespace

std::size_t get_scalar_size(ScalarType type) {
    return visit_scalar_type(type, [](auto zero) { return sizeof zero; });
}

std::string_view get_scalar_type_name(ScalarType type) {
    return type_names.at(static_cast<std::size_t>(type));
}

ScalarType parse_scalar_type(std::string_view name) {
    const auto* match = std::ranges::find(type_names, name);
    if (match == type_names.end())
        throw_error(DiagnosticCode::unsupported, "unknown attribute type \"{}\"", make_excerpt(name));
    return static_cast<ScalarType>(match - type_names.begin());
}

std::string get_canonical_name(std::string_view name) {
    const std::string key = normalize_name(name);
    for (const std::string_view canonical_name : canonical_names) {
        if (normalize_name(canonical_name) == key) return std::string(canonical_name);
    }
    for (const auto& [alias, canonical_name] : aliases) {
        if (alias == key) return std::string(canonical_name);
    }
    return std::string(name);
}

const Attribute* find_attribute(std::span<const Attribute> attributes, std::string_view name) {
    auto match = std::ranges::find(attributes, name, &Attribute::name);
    if (match == attributes.end()) {
        match = std::ranges::find(attributes, normalize_name(get_canonical_name(name)),
                                  [](const Attribute& attribute) { return normalize_name(attribute.name); });
    }
    return match == attributes.end() ? nullptr : &*match;
}

bool has_color(std::span<const Attribute> attributes) {
    return has_all_attributes(attributes, color_channels);
}

bool has_normals(std::span<const Attribute> attributes) {
    return has_all_attributes(attributes, normal_axes);
}

}  // namespace cairn
