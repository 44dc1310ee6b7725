#include "loaders/formats/points/csv/column_names.h"

#include "octree/core/error.h"
#include "octree/core/string_utils.h"
#include "octree/points/attribute.h"

#include <algorithm>
#include <array>
#include <regex>

namespace cairn {
namespace {

/// The aliases of each axis, in descending priority.
constexpr std::array<std::array<std::string_view, 12>, 3> axis_aliases{{
    {"x", "easting", "east", "e", "rechtswert", "longitude", "long", "lon", "lng"},
    {"y", "northing", "north", "n", "hochwert", "latitude", "lat"},
    {"z", "elevation", "height", "elev", "altitude", "alt", "h", "level", "rl", "höhe", "hoehe"},
}};
constexpr std::size_t first_geographic_alias_index = 5;

/// Converts to lowercase and strips known affixes, e.g. "Point_X (m)" to "x".
std::string normalize_column_name(std::string_view name) {
    static const std::regex affix_pattern(
        R"((?:point|pos|position|coord|coordinate|grid|local|ortho|orthometric|ellipsoid|ellipsoidal|reduced)?[ _.\-]*([a-z]+?)(?:[ _.\-]*(?:coord|coordinate)|[ _.\-]+(?:m|mm|ft|deg))?)");
    constexpr std::size_t max_name_length = 64;
    const std::string text = to_lower_case(name.substr(0, max_name_length));
    std::smatch match;
    return std::regex_match(text, match, affix_pattern) ? match[1].str() : text;
}

std::string strip_units(std::string_view line) {
    std::string result;
    int bracket_depth = 0;
    for (const char character : line) {
        if (character == '(' || character == '[') ++bracket_depth;
        if (bracket_depth == 0) result += character;
        if ((character == ')' || character == ']') && bracket_depth > 0) --bracket_depth;
    }
    return result;
}

ColumnNames resolve_column_names(std::span<const std::string_view> fields) {
    ColumnNames result;
    std::vector<std::string> normalized_names;
    for (const std::string_view field : fields) {
        normalized_names.push_back(normalize_column_name(field));
        result.names.push_back(get_canonical_name(field));
    }
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const auto& aliases = axis_aliases[axis];
        const auto* matched_alias = std::ranges::find_if(aliases, [&](std::string_view alias) {
            return !alias.empty() && std::ranges::count(normalized_names, alias) > 0;
        });
        if (matched_alias == aliases.end()) continue;
        if (std::ranges::count(normalized_names, *matched_alias) > 1) {
            throw_error(DiagnosticCode::ambiguous_columns,
                        "duplicate column name \"{}\"; select the coordinate columns with --columns", *matched_alias);
        }
        result.names[static_cast<std::size_t>(std::ranges::find(normalized_names, *matched_alias) -
                                              normalized_names.begin())] = aliases.front();
        if (axis == 0) result.is_geographic = matched_alias >= &aliases[first_geographic_alias_index];
    }
    return result;
}

}  // namespace

std::size_t ColumnNames::count_axes() const {
    return static_cast<std::size_t>(
        std::ranges::count_if(names, [](const std::string& name) { return is_position({name}); }));
}

ColumnNames parse_header_line(std::string_view line, char separator) {
    line.remove_prefix(std::min(line.find_first_not_of("#/% "), line.size()));
    std::string header = strip_units(line);
    // A header inside a comment line may use a different separator than the data rows.
    if (split_fields(header, separator).size() < 3) {
        std::ranges::replace_if(header, [](char character) { return character == ',' || character == ';'; }, ' ');
        separator = ' ';
    }
    if (separator == ' ') {
        static const std::regex two_word_name_pattern(R"(\b(point|pt) +(id|no|nr|number|name)\b)", std::regex::icase);
        header = std::regex_replace(header, two_word_name_pattern, "$1_$2");
    }
    return resolve_column_names(split_fields(header, separator));
}

ColumnNames parse_columns_option(std::string_view option) {
    ColumnNames result = resolve_column_names(split_fields(option, ','));
    std::ranges::replace(result.names, "-", "");
    if (result.count_axes() != 3) {
        throw_error(DiagnosticCode::ambiguous_columns,
                    "the column list \"{}\" must include x, y and z, as in --columns x,y,z,-,intensity",
                    make_excerpt(option));
    }
    return result;
}

}  // namespace cairn
