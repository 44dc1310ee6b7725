#include "loaders/formats/text/row_parser.h"

#include "octree/reader/record_converter.h"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <charconv>

namespace cairn {
namespace {

using Kind = TextColumn::Kind;

constexpr double missing_value = std::numeric_limits<double>::quiet_NaN();

bool is_line_ending(char character) {
    return character == '\n' || character == '\r';
}

/// Iterates over the fields of one line.
struct FieldCursor {
    const char* cursor = nullptr;
    const char* end = nullptr;
    Dialect dialect;
    bool has_more = true;

    bool is_padding(char character) const {
        return character == ' ' || (character == '\t' && dialect.separator != '\t');
    }

    std::string_view read_text() {
        std::string_view line(cursor, std::find_if(cursor, end, is_line_ending));
        const char* const line_end = line.end();
        const std::string_view field = pop_field(line, dialect.separator);
        has_more = line.data() != nullptr;
        cursor = has_more ? line.begin() : line_end;
        return field;
    }

    /// Parses plain numbers, the common case, in place.
    std::optional<double> read_number() {
        while (is_padding(*cursor)) ++cursor;
        double value = 0;
        auto [next_char, error] = fast_float::from_chars_advanced(
            cursor, end, value, fast_float::parse_options(fast_float::general, dialect.decimal_mark));
        // If the comma is both decimal mark and separator, only quotes distinguish the two.
        if (error == std::errc{} && dialect.decimal_mark != dialect.separator) {
            const bool is_padded = is_padding(*next_char);
            while (is_padding(*next_char)) ++next_char;
            has_more = !is_line_ending(*next_char);
            const bool is_at_separator = *next_char == dialect.separator;
            if (!has_more || is_at_separator || (is_padded && dialect.separator == ' ')) {
                cursor = next_char + (is_at_separator ? 1 : 0);
                return value;
            }
        }
        return parse_number(read_text(), dialect.decimal_mark);
    }
};

std::uint32_t parse_packed_color(std::string_view field) {
    std::int64_t integer = 0;
    if (std::from_chars(field.begin(), field.end(), integer).ptr == field.end())
        return static_cast<std::uint32_t>(integer);
    return std::bit_cast<std::uint32_t>(static_cast<float>(parse_number(field).value_or(0)));
}

void store_long_integer(std::byte* destination, std::string_view field, ScalarType type, const Dialect& dialect) {
    visit_scalar_type(type, [&]<typename T>(T value) {
        const auto [end, error] = std::from_chars(field.begin(), field.end(), value);
        if (error == std::errc{} && end == field.end()) {
            store_unaligned(destination, value);
        } else {
            store_number<T>(destination, parse_number(field, dialect.decimal_mark).value_or(missing_value));
        }
    });
}

/// Returns false if the row is not a point.
bool read_column(const TextColumn& column, FieldCursor& fields, std::byte* record) {
    std::byte* const destination = record + column.offset;
    if (column.kind == Kind::position || column.kind == Kind::value) [[likely]] {
        const std::optional<double> value = fields.has_more ? fields.read_number() : std::nullopt;
        visit_scalar_type(column.type,
                          [&]<typename T>(T) { store_number<T>(destination, value.value_or(missing_value)); });
        return value || column.kind == Kind::value;
    }
    const std::string_view field = fields.has_more ? fields.read_text() : "";
    if (column.kind == Kind::packed_rgb) store_unaligned(destination, parse_packed_color(field));
    if (column.kind == Kind::long_integer) store_long_integer(destination, field, column.type, fields.dialect);
    if (column.kind == Kind::list) {
        const auto length = static_cast<std::size_t>(std::clamp(parse_number(field).value_or(0), 0.0, 1e6));
        for (std::size_t i = 0; i < length && fields.has_more; ++i) fields.read_text();
    }
    return true;
}

}  // namespace

void RowFormat::add_column(Attribute attribute) {
    const Kind kind =
        is_integer(attribute.type) && get_scalar_size(attribute.type) == 8 ? Kind::long_integer : Kind::value;
    columns.push_back({is_position(attribute) ? Kind::position : kind, attribute.type, layout.stride});
    layout.append(std::move(attribute));
}

std::size_t RowFormat::parse_row(const char*& text, const char* end, std::byte* record) const {
    FieldCursor fields{text, end, dialect};
    std::size_t column_count = 0;
    bool is_point = true;
    for (const TextColumn& column : columns) {
        column_count += fields.has_more ? 1 : 0;
        is_point = read_column(column, fields, record) && is_point;
    }
    // An extra numeric field means that the row does not match the format. Extra text is treated as a comment.
    while (is_point && fields.has_more && columns.back().kind != Kind::skipped) {
        const std::string_view extra_field = fields.read_text();
        is_point = !parse_number(extra_field, dialect.decimal_mark);
        if (!extra_field.empty()) break;
    }
    text = std::find_if(fields.cursor, end, is_line_ending);
    return is_point ? column_count : 0;
}

}  // namespace cairn
