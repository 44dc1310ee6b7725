#include "loaders/io/codec/json.h"

#include <array>

namespace cairn {
namespace {

/// Copying a JSON value is recursive, and each value uses about 50 bytes regardless of its length in the source.
constexpr int max_nesting_depth = 100;
constexpr std::size_t max_value_count = 4'000'000;

/// Returns the length of the string token at the start of `text`, including its quotes.
std::size_t get_string_token_length(std::string_view text) {
    std::size_t index = 1;
    while (index < text.size() && text[index] != '"') index += text[index] == '\\' ? 2U : 1U;
    return std::min(index + 1, text.size());
}

/// Returns `text` with non-finite numbers replaced by null. Throws if it exceeds `max_nesting_depth` or
/// `max_value_count`.
std::string sanitize_json(std::string_view text) {
    constexpr std::array<std::string_view, 4> non_finite_literals{"-inf", "inf", "-nan", "nan"};
    std::string result;
    result.reserve(text.size());
    int depth = 0;
    std::size_t value_count = 0;
    while (!text.empty()) {
        const char first_char = text.front();
        const bool is_opening_bracket = first_char == '[' || first_char == '{';
        depth += static_cast<int>(is_opening_bracket) - static_cast<int>(first_char == ']' || first_char == '}');
        if (depth > max_nesting_depth) {
            throw_error(DiagnosticCode::limit_exceeded, "JSON nesting depth exceeds the maximum of {}",
                        max_nesting_depth);
        }
        if ((is_opening_bracket || first_char == ',') && ++value_count > max_value_count)
            throw_error(DiagnosticCode::limit_exceeded, "JSON value count exceeds the maximum of {}", max_value_count);
        const auto* matched_literal = std::ranges::find_if(non_finite_literals, [&](auto literal) {
            return literal.front() == first_char && text.starts_with(literal);
        });
        const std::string_view token = text.substr(0, first_char == '"' ? get_string_token_length(text) : 1);
        result += matched_literal != non_finite_literals.end() ? "null" : token;
        text.remove_prefix(matched_literal != non_finite_literals.end() ? matched_literal->size() : token.size());
    }
    return result;
}

}  // namespace

Json parse_json(const Bytes& bytes) {
    if (bytes.size() > max_json_bytes) {
        throw_error(DiagnosticCode::limit_exceeded, "JSON size is {} bytes (maximum {} MB)", bytes.size(),
                    max_json_bytes >> 20U);
    }
    return Json::parse(sanitize_json(bytes.as_text()));
}

void throw_json_error(const Json::exception& error) {
    const std::string_view text = error.what();  // "[json.exception.KIND.NUMBER] MESSAGE"
    throw_error(DiagnosticCode::corrupt_data, "invalid JSON: {}", text.substr(text.find(']') + 2));
}

glm::dvec3 read_vec3(const Json& array, std::size_t first_index) {
    return {array.at(first_index).get<double>(), array.at(first_index + 1).get<double>(),
            array.at(first_index + 2).get<double>()};
}

std::string get_string_or_empty(const Json& object, const char* key) {
    return object.contains(key) && object[key].is_string() ? object[key].get<std::string>() : "";
}

}  // namespace cairn
