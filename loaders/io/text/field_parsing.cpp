#include "loaders/io/text/field_parsing.h"

#include "octree/core/string_utils.h"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <string>

namespace cairn {
namespace {

constexpr std::string_view whitespace_chars = " \t";

bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

/// Removes thousands separators and replaces a Unicode minus sign with the ASCII one.
std::string remove_digit_grouping(std::string_view field, char decimal_mark) {
    const std::array<std::string_view, 5> group_separators{decimal_mark == '.' ? "," : ".", " ", "'", "\u00a0",
                                                           "\u202f"};
    constexpr std::string_view unicode_minus = "\u2212";
    std::string normalized_text(field.starts_with(unicode_minus) ? "-" : "");
    if (field.starts_with(unicode_minus)) field.remove_prefix(unicode_minus.size());
    std::size_t digit_count = 0;
    while (!field.empty() && field.front() != decimal_mark) {
        const auto* group_separator = std::ranges::find_if(
            group_separators, [&](std::string_view candidate) { return field.starts_with(candidate); });
        if (group_separator != group_separators.end()) {
            const std::string_view suffix = field.substr(group_separator->size());
            const bool has_leading_zero = normalized_text.ends_with('0') && digit_count == 1;
            if (digit_count == 0 || digit_count > 3 || has_leading_zero ||
                std::ranges::find_if_not(suffix, is_digit) - suffix.begin() != 3)
                break;
            field = suffix;
            digit_count = 0;
        }
        digit_count += is_digit(field.front()) ? 1U : 0U;
        normalized_text += field.front();
        field.remove_prefix(1);
    }
    return normalized_text.append(field);
}

std::optional<double> parse_plain_number(std::string_view text, char decimal_mark) {
    double value = 0;
    const fast_float::parse_options options(fast_float::general, decimal_mark);
    const auto [end, error] = fast_float::from_chars_advanced(text.begin(), text.end(), value, options);
    return error == std::errc{} && end == text.end() ? std::optional(value) : std::nullopt;
}

}  // namespace

std::string_view pop_field(std::string_view& line, char separator) {
    const std::string_view separators = separator == ' ' ? whitespace_chars : std::string_view(&separator, 1);
    line.remove_prefix(std::min(line.find_first_not_of(separator == '\t' ? " " : whitespace_chars), line.size()));
    std::size_t quote_end = line.starts_with('"') ? line.find('"', 1) : std::string_view::npos;
    while (quote_end != std::string_view::npos && line.substr(quote_end).starts_with("\"\""))
        quote_end = line.find('"', quote_end + 2);

    const bool is_quoted = quote_end != std::string_view::npos;
    const std::size_t end = line.find_first_of(separators, is_quoted ? quote_end : 0);
    const std::string_view field = trim_whitespace(is_quoted ? line.substr(1, quote_end - 1) : line.substr(0, end));
    const bool is_last =
        end == std::string_view::npos || (separator == ' ' && trim_whitespace(line.substr(end)).empty());
    line = is_last ? std::string_view{} : line.substr(end + 1);
    return field;
}

std::vector<std::string_view> split_fields(std::string_view line, char separator) {
    std::vector<std::string_view> fields;
    while (line.data() != nullptr) fields.push_back(pop_field(line, separator));
    return fields;
}

std::optional<double> parse_number(std::string_view field, char decimal_mark) {
    if (field.starts_with('+')) field.remove_prefix(1);
    if (const std::optional<double> value = parse_plain_number(field, decimal_mark)) return value;
    return parse_plain_number(remove_digit_grouping(field, decimal_mark), decimal_mark);
}

std::vector<double> parse_numbers(std::string_view line) {
    std::vector<double> numbers;
    for (const std::string_view field : split_fields(line, ' ')) {
        const std::optional<double> number = parse_plain_number(field, '.');
        if (!number) return {};
        numbers.push_back(*number);
    }
    return numbers;
}

bool is_comment(std::string_view line) {
    if (!line.starts_with('#')) return line.starts_with("//") || line.starts_with('%');
    // Spreadsheet error values, such as #DIV/0! and #N/A, are fields rather than comments.
    const std::string_view first_token = line.substr(0, line.find_first_of(" \t,;|\"\r\n"));
    return first_token.size() < 4 ||
           (!first_token.ends_with('!') && !first_token.ends_with('?') && first_token != "#N/A");
}

bool is_blank_or_comment(std::string_view line) {
    line.remove_prefix(std::min(line.find_first_not_of(" \t,;|\"\x1a"), line.size()));
    return line.empty() || is_comment(line);
}

}  // namespace cairn
