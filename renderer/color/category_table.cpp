#include "renderer/color/category_table.h"

#include "octree/core/string_utils.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <vector>

namespace cairn {
namespace {

constexpr auto las_label_attributes =
    std::to_array<std::string_view>({"return_number", "number_of_returns", "scan_direction", "edge_of_flight_line",
                                     "synthetic", "key_point", "withheld", "overlap", "user_data", "classification"});

constexpr auto label_words = std::to_array<std::string_view>(
    {"category",     "cat",    "channel",  "class",   "classes",    "classification", "cluster",  "code",  "component",
     "flag",         "gt",     "group",    "id",      "ins",        "inst",           "instance", "label", "mask",
     "material",     "object", "part",     "pred",    "prediction", "region",         "ring",     "seg",   "segment",
     "segmentation", "sem",    "semantic", "species", "tag",        "type",           "zone",     "uid"});

/// Words that turn a label's name into that of a measurement, as in "cluster_size".
constexpr auto measurement_words = std::to_array<std::string_view>(
    {"area", "confidence", "count", "distance", "height", "intensity", "probability", "score", "size", "time"});

/// The words before "id" or "index" in the names of IDs, such as "treeid" and "scan_index".
constexpr auto identified_nouns =
    std::to_array<std::string_view>({"beam", "cloud", "file", "frame", "laser", "line", "obj", "origin", "plane",
                                     "point", "scan", "sensor", "source", "strip", "tile", "track", "tree"});

/// Splits at the characters that are not letters, and before the capitals of camel case. Returns lowercase words.
std::vector<std::string> split_name_words(std::string_view name) {
    std::vector<std::string> words(1);
    unsigned char previous_character = 0;
    for (const char signed_character : name) {
        const auto character = static_cast<unsigned char>(signed_character);
        const bool is_letter = std::isalpha(character) != 0;
        const bool starts_word = std::isupper(character) != 0 && std::islower(previous_character) != 0;
        if ((!is_letter || starts_word) && !words.back().empty()) words.emplace_back();
        if (is_letter) words.back() += static_cast<char>(std::tolower(character));
        previous_character = character;
    }
    return words;
}

bool is_listed(std::string_view word, std::span<const std::string_view> list) {
    return std::ranges::count(list, word) > 0;
}

bool is_label_word(std::string_view word) {
    if (is_listed(word, label_words) || word.ends_with("label")) return true;
    if (word.ends_with('s')) return is_label_word(word.substr(0, word.size() - 1));
    if (!word.ends_with("id")) return false;
    word.remove_suffix(2);
    return is_listed(word, label_words) || is_listed(word, identified_nouns);
}

bool is_las_class(std::int64_t value) {
    return value >= 0 && value < std::ssize(get_class_palette());
}

}  // namespace

CategoryTable CategoryTable::select_for_attribute(std::string_view attribute_name) const {
    return attribute.empty() || equals_ignoring_case(attribute, attribute_name) ? *this : CategoryTable{};
}

const CategoryStyle* CategoryTable::find_style(std::int64_t value) const {
    if (!styles) return nullptr;
    const auto it = styles->find(value);
    return it == styles->end() ? nullptr : &it->second;
}

bool CategoryTable::operator==(const CategoryTable& other) const {
    return attribute == other.attribute &&
           (styles == other.styles || (styles && other.styles && *styles == *other.styles));
}

Rgb CategoryPalette::get_color(std::int64_t value) const {
    if (const CategoryStyle* style = table.find_style(value); style != nullptr && style->color) return *style->color;
    return is_classification && is_las_class(value) ? get_class_palette()[static_cast<std::size_t>(value)]
                                                    : get_label_color(value);
}

std::string CategoryPalette::format_label(std::int64_t value) const {
    if (const CategoryStyle* style = table.find_style(value); style != nullptr && !style->name.empty())
        return fmt::format("{} {}", value, style->name);
    return is_classification && is_las_class(value)
               ? fmt::format("{} {}", value, get_class_name(static_cast<std::uint8_t>(value)))
               : std::to_string(value);
}

bool has_label_name(std::string_view attribute) {
    if (is_listed(attribute, las_label_attributes)) return true;
    const std::vector<std::string> words = split_name_words(attribute);
    const auto contains_word = [&](std::span<const std::string_view> list) {
        return std::ranges::any_of(words, [&](const std::string& word) { return is_listed(word, list); });
    };
    const bool is_index = contains_word(std::to_array<std::string_view>({"index", "idx", "number"})) &&
                          contains_word(identified_nouns) && std::ranges::count(words, "point") == 0;
    return !contains_word(measurement_words) && (is_index || std::ranges::any_of(words, is_label_word));
}

std::int64_t to_category(double value) {
    // Unsigned 64-bit IDs wrap around to negative categories.
    return std::llround(std::clamp(value >= 0x1p63 ? value - 0x1p64 : value, -0x1p63, 0x1p63 - 1024));
}

}  // namespace cairn
