#pragma once

#include <span>
#include <string>
#include <string_view>

namespace cairn {

/// Removes leading and trailing spaces and tabs.
std::string_view trim_whitespace(std::string_view text);
std::string to_lower_case(std::string_view text);
bool equals_ignoring_case(std::string_view left, std::string_view right);

/// Replaces control characters with spaces, so that `text` cannot inject terminal escape sequences.
std::string replace_control_characters(std::string_view text);

/// Replaces control characters and truncates `text` for use in a message.
std::string make_excerpt(std::string_view text);

/// Returns the element of `candidates` that best matches `word` by edit distance or prefix, or an empty string if no
/// candidate is close.
std::string find_closest_match(std::string_view word, std::span<const std::string> candidates);

/// Returns " (did you mean X?)" for the result of `find_closest_match`, or an empty string if there is no match.
std::string format_suggestion(std::string_view word, std::span<const std::string> candidates);

}  // namespace cairn
