#include "loaders/formats/points/ply/ply_header.h"

#include "loaders/io/text/field_parsing.h"
#include "octree/core/string_utils.h"

#include <algorithm>
#include <charconv>

namespace cairn {
namespace {

constexpr std::uint64_t max_header_bytes = std::uint64_t{1} << 20U;

ScalarType parse_ply_type(std::string_view name) {
    // Indexed by `ScalarType`.
    constexpr std::array<std::string_view, 10> type_names{"uchar", "char",  "ushort", "short",   "uint",
                                                          "int",   "ulong", "long",   "float32", "float64"};
    const std::string lowercase_name = to_lower_case(name);
    const auto* match = std::ranges::find(type_names, lowercase_name);
    return match == type_names.end() ? parse_scalar_type(lowercase_name)
                                     : static_cast<ScalarType>(match - type_names.begin());
}

std::optional<std::endian> parse_byte_order(std::string_view name) {
    if (name == "binary_little_endian") return std::endian::little;
    if (name == "binary_big_endian") return std::endian::big;
    if (name != "ascii") {
        throw_error(DiagnosticCode::unsupported,
                    "unsupported PLY format \"{}\" (expected ascii, binary_little_endian or binary_big_endian)",
                    make_excerpt(name));
    }
    return std::nullopt;
}

/// Returns false if the line is malformed.
bool parse_header_line(std::span<const std::string_view> tokens, PlyHeader& header) {
    const std::string keyword = to_lower_case(tokens.front());
    if (keyword == "format" && tokens.size() >= 2) {
        header.byte_order = parse_byte_order(to_lower_case(tokens[1]));
    } else if (keyword == "element" && tokens.size() == 3) {
        PlyElement& element = header.elements.emplace_back(PlyElement{to_lower_case(tokens[1]), 0, {}});
        return std::from_chars(tokens[2].begin(), tokens[2].end(), element.row_count).ptr == tokens[2].end();
    } else if (keyword == "property" && !header.elements.empty() && tokens.size() >= 3) {
        const bool is_list = tokens[1] == "list" && tokens.size() >= 5;
        const std::size_t name_index = is_list ? 4 : 2;
        header.elements.back().properties.push_back(
            {std::string(tokens[name_index].begin(), tokens.back().end()), parse_ply_type(tokens[name_index - 1]),
             is_list ? std::optional(parse_ply_type(tokens[2])) : std::nullopt});
    } else {
        return keyword != "format" && keyword != "element" && keyword != "property";
    }
    return true;
}

}  // namespace

bool PlyElement::has_lists() const {
    return std::ranges::any_of(properties, [](const PlyProperty& property) { return property.count_type.has_value(); });
}

PlyHeader read_ply_header(InputCursor& cursor) {
    PlyHeader header;
    for (std::string_view line = cursor.read_line(); trim_whitespace(line) != "end_header"; line = cursor.read_line()) {
        if (line.empty()) {
            throw_error(DiagnosticCode::corrupt_data,
                        "truncated PLY header: no end_header line before the end of the file at offset {}",
                        cursor.get_offset());
        }
        if (cursor.get_offset() > max_header_bytes) {
            throw_error(DiagnosticCode::limit_exceeded, "PLY header has no end_header line in the first {} bytes",
                        max_header_bytes);
        }
        if (!parse_header_line(split_fields(line, ' '), header))
            throw_error(DiagnosticCode::corrupt_data, "invalid PLY header: malformed line \"{}\"", make_excerpt(line));
    }
    return header;
}

}  // namespace cairn
