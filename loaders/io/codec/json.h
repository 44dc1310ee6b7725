#pragma once

#include "octree/core/bytes.h"
#include "octree/core/interval.h"

#include <glm/vec3.hpp>
#include <nlohmann/json.hpp>

namespace cairn {

using Json = nlohmann::json;

inline constexpr std::size_t max_json_bytes = std::size_t{64} << 20U;

/// Also accepts the bare `inf` and `nan` that some converters write, and parses them as null.
Json parse_json(const Bytes& bytes);

[[noreturn]] void throw_json_error(const Json::exception& error);

/// Parses `bytes` and passes the result to `visitor`. Syntax errors, missing keys and type errors are rethrown as
/// `Error`.
template <typename Visitor>
auto read_json(const Bytes& bytes, const Visitor& visitor) {
    try {
        return visitor(parse_json(bytes));
    } catch (const Json::exception& error) {
        throw_json_error(error);
    }
}

/// Reads three numbers from `array`, starting at `first_index`.
glm::dvec3 read_vec3(const Json& array, std::size_t first_index = 0);

/// Returns the string at `key`, or an empty string if `key` is missing or not a string.
std::string get_string_or_empty(const Json& object, const char* key);

}  // namespace cairn
