#include "octree/core/string_utils.h"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <utility>
#include <vector>

namespace cairn {
namespace {

/// Returns the number of insertions, deletions, substitutions and adjacent transpositions from `source` to `target`.
std::size_t compute_edit_distance(std::string_view source, std::string_view target) {
    std::vector<std::size_t> row(target.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    std::vector<std::size_t> previous_row = row;
    for (std::size_t i = 0; i < source.size(); ++i) {
        const std::vector<std::size_t> second_previous_row = std::exchange(previous_row, row);
        row[0] = i + 1;
        for (std::size_t j = 0; j < target.size(); ++j) {
            row[j + 1] =
                std::min({previous_row[j + 1] + 1, row[j] + 1, previous_row[j] + (source[i] == target[j] ? 0 : 1)});
            if (i > 0 && j > 0 && source[i] == target[j - 1] && source[i - 1] == target[j])
                row[j + 1] = std::min(row[j + 1], second_previous_row[j - 1] + 1);
        }
    }
    return row.back();
}

}  // namespace

std::string_view trim_whitespace(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
    return text.substr(0, text.find_last_not_of(" \t") + 1);
}

std::string to_lower_case(std::string_view text) {
    std::string result(text);
    for (char& character : result) character = static_cast<char>(std::tolower(static_cast<unsigned char>(character)));
    return result;
}

bool equals_ignoring_case(std::string_view left, std::string_view right) {
    return to_lower_case(left) == to_lower_case(right);
}

std::string replace_control_characters(std::string_view text) {
    std::string result(text);
    std::ranges::replace_if(result, [](unsigned char character) { return character < ' ' || character == 0x7f; }, ' ');
    return result;
}

std::string make_excerpt(std::string_view text) {
    constexpr std::size_t max_length = 60;
    return replace_control_characters(text.substr(0, max_length)) + (text.size() > max_length ? "..." : "");
}

std::string find_closest_match(std::string_view word, std::span<const std::string> candidates) {
    const auto normalize_word = [](std::string_view text) {
        return to_lower_case(text.substr(std::min(text.find_first_not_of('-'), text.size())));
    };
    const std::string normalized_word = normalize_word(word);
    if (normalized_word.size() < 2) return {};
    std::string closest_match;
    std::size_t min_distance = 2 * std::max<std::size_t>(normalized_word.size() / 3, 1) + 2;
    for (const std::string& candidate : candidates) {
        const std::string normalized_candidate = normalize_word(candidate);
        const bool is_prefix =
            std::min(normalized_word.size(), normalized_candidate.size()) >= 3 &&
            (normalized_candidate.starts_with(normalized_word) || normalized_word.starts_with(normalized_candidate));
        // A prefix match costs more than one edit and less than two.
        const std::size_t distance =
            std::min(2 * compute_edit_distance(normalized_word, normalized_candidate), is_prefix ? 3 : min_distance);
        if (distance >= min_distance) continue;
        min_distance = distance;
        closest_match = candidate;
    }
    return closest_match;
}

std::string format_suggestion(std::string_view word, std::span<const std::string> candidates) {
    const std::string closest_match = find_closest_match(word, candidates);
    return closest_match.empty() ? "" : " (did you mean " + closest_match + "?)";
}

}  // namespace cairn
