#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cairn {

/// The delimiters of a text file.
struct Dialect {
    char separator = ' ';  ///< A space matches any sequence of spaces and tabs.
    char decimal_mark = '.';
};

/// Removes the first field from `line` and returns it without quotes and surrounding whitespace. After the last field,
/// `line.data()` is nullptr.
std::string_view pop_field(std::string_view& line, char separator);

std::vector<std::string_view> split_fields(std::string_view line, char separator);

/// Also accepts a leading plus sign and thousands separators.
std::optional<double> parse_number(std::string_view field, char decimal_mark = '.');

/// Parses all fields of `line` as numbers. Returns an empty vector if any field is not a number.
std::vector<double> parse_numbers(std::string_view line);

bool is_comment(std::string_view line);

/// Returns true if `line` contains only separators or is a comment.
bool is_blank_or_comment(std::string_view line);

}  // namespace cairn
