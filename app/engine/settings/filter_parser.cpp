#include "app/engine/settings/filter_parser.h"

#include "app/engine/settings/quantity.h"
#include "loaders/io/text/field_parsing.h"
#include "octree/core/error.h"
#include "octree/core/string_utils.h"
#include "renderer/color/palette.h"

namespace cairn {
namespace {

double parse_finite_number(std::string_view text) {
    const std::optional<double> number = parse_quantity(trim_whitespace(text), Unit::factor);
    if (!number) throw_error(DiagnosticCode::invalid_argument, "\"{}\" is not a number", make_excerpt(text));
    return *number;
}

std::vector<double> parse_number_list(std::string_view text) {
    std::vector<double> numbers;
    std::ranges::transform(split_fields(text, ','), std::back_inserter(numbers), parse_finite_number);
    return numbers;
}

/// Returns the class named `word`, or else all classes whose name contains `word` as a whole word.
std::bitset<256> find_classes_by_name(const std::string& word) {
    std::bitset<256> classes;
    std::vector<std::string> names;
    for (std::size_t class_id = 0; class_id < classes.size(); ++class_id) {
        const std::string& name =
            names.emplace_back(to_lower_case(get_class_name(static_cast<std::uint8_t>(class_id))));
        if (name == word) return std::bitset<256>().set(class_id);
        classes[class_id] = std::ranges::count(split_fields(name, ' '), word) > 0;
    }
    if (classes.none()) {
        throw_error(DiagnosticCode::invalid_argument, "unknown class name \"{}\"{}", make_excerpt(word),
                    format_suggestion(word, names));
    }
    return classes;
}

}  // namespace

Box parse_box(std::string_view text) {
    const std::vector<double> coordinates = parse_number_list(text);
    if (coordinates.size() != 6) {
        throw_error(DiagnosticCode::invalid_argument, "invalid box \"{}\" (expected X0,Y0,Z0,X1,Y1,Z1)",
                    make_excerpt(text));
    }
    return Box::from_points(std::array{glm::dvec3(coordinates[0], coordinates[1], coordinates[2]),
                                       glm::dvec3(coordinates[3], coordinates[4], coordinates[5])});
}

std::vector<glm::dvec2> parse_xy_points(std::string_view text, std::size_t min_point_count) {
    const std::vector<double> numbers = parse_number_list(text);
    if (numbers.size() % 2 != 0 || numbers.size() < 2 * min_point_count) {
        throw_error(DiagnosticCode::invalid_argument, "invalid point list \"{}\" (expected {} or more pairs X,Y)",
                    make_excerpt(text), min_point_count);
    }
    std::vector<glm::dvec2> points;
    for (std::size_t i = 0; i < numbers.size(); i += 2) points.emplace_back(numbers[i], numbers[i + 1]);
    if (std::ranges::count(points, points.front()) == std::ssize(points)) {
        throw_error(DiagnosticCode::invalid_argument, "invalid point list \"{}\": all points are identical",
                    make_excerpt(text));
    }
    return points;
}

Interval parse_interval(std::string_view text) {
    const std::size_t separator_index = text.find("..");
    if (separator_index == std::string_view::npos) return {parse_finite_number(text), parse_finite_number(text)};
    const auto parse_bound = [](std::string_view bound_text, double default_bound) {
        return trim_whitespace(bound_text).empty() ? default_bound : parse_finite_number(bound_text);
    };
    const Interval range{parse_bound(text.substr(0, separator_index), Interval{}.high),
                         parse_bound(text.substr(separator_index + 2), Interval{}.low)};
    if (range.empty()) {
        throw_error(DiagnosticCode::invalid_argument,
                    "invalid range \"{}\": the upper bound is less than the lower bound", make_excerpt(text));
    }
    return range;
}

std::bitset<256> parse_classes(std::string_view text) {
    std::bitset<256> classes;
    for (const std::string_view field : split_fields(text, ',')) {
        if (!field.empty() && std::isalpha(static_cast<unsigned char>(field.front())) != 0) {
            classes |= find_classes_by_name(to_lower_case(field));
            continue;
        }
        const Interval range = parse_interval(field);
        if (range.low < 0 || range.high > 255 || std::floor(range.low) != range.low) {
            throw_error(DiagnosticCode::invalid_argument, "invalid class \"{}\" (expected an integer from 0 to 255)",
                        make_excerpt(field));
        }
        for (auto class_id = static_cast<std::size_t>(range.low); class_id <= static_cast<std::size_t>(range.high);
             ++class_id)
            classes.set(class_id);
    }
    return classes;
}

AttributeRange parse_attribute_range(std::string_view text) {
    const std::size_t equals_index = text.rfind('=');
    if (equals_index == 0 || equals_index == std::string_view::npos) {
        throw_error(DiagnosticCode::invalid_argument, "invalid attribute range \"{}\" (expected ATTRIBUTE=LOW..HIGH)",
                    make_excerpt(text));
    }
    return {std::string(trim_whitespace(text.substr(0, equals_index))), parse_interval(text.substr(equals_index + 1))};
}

}  // namespace cairn
