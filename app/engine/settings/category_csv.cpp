#include "app/engine/settings/category_csv.h"

#include "loaders/io/text/field_parsing.h"
#include "octree/core/error.h"
#include "octree/core/string_utils.h"
#include "octree/platform/file_handle.h"
#include "octree/platform/utf16_decoder.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <sstream>
#include <vector>

namespace cairn {
namespace {

constexpr std::string_view attribute_line_prefix = "# attribute: ";
constexpr std::uint64_t max_category_file_bytes = std::uint64_t{16} << 20U;

struct CsvRow {
    std::size_t line_number = 0;
    std::vector<std::string_view> fields;

    /// Returns an empty field for a column that the row or the table lacks.
    std::string_view get_field(std::optional<std::size_t> column) const {
        return column && *column < fields.size() ? fields[*column] : std::string_view();
    }
};

struct CategoryColumns {
    std::optional<std::size_t> value;
    std::optional<std::size_t> name;
    std::optional<std::size_t> color;
    std::array<std::optional<std::size_t>, 3> channels;

    bool is_assigned(std::size_t column) const {
        return column == value || column == name || column == color || std::ranges::count(channels, column) > 0;
    }
};

bool is_valid_utf8(const std::string& text) {
    const auto dump = [&](nlohmann::json::error_handler_t handler) {
        return nlohmann::json(text).dump(-1, ' ', false, handler);
    };
    return dump(nlohmann::json::error_handler_t::replace) == dump(nlohmann::json::error_handler_t::ignore);
}

/// Text that is neither UTF-8 nor UTF-16 is read as Latin-1, as which spreadsheets often save it.
std::string decode_csv_text(std::string_view bytes) {
    if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) return Utf16Decoder().decode(bytes);
    if (bytes.starts_with("\xEF\xBB\xBF")) bytes.remove_prefix(3);
    if (is_valid_utf8(std::string(bytes))) return std::string(bytes);
    std::string utf16_text = "\xFF\xFE";
    for (const char byte : bytes) utf16_text += {byte, '\0'};
    return Utf16Decoder().decode(utf16_text);
}

std::vector<std::string> split_csv_lines(std::string text) {
    if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
    std::erase(text, '\r');
    std::vector<std::string> lines;
    std::istringstream stream(text);
    for (std::string line; std::getline(stream, line);) lines.push_back(std::move(line));
    return lines;
}

std::optional<double> parse_csv_number(std::string_view field) {
    // A decimal comma is accepted, but not as a thousands separator.
    std::string text(field);
    std::ranges::replace(text, ',', '.');
    const std::optional<double> number = text.find(' ') == std::string::npos ? parse_number(text) : std::nullopt;
    return number && std::isfinite(*number) ? number : std::nullopt;
}

bool is_csv_number(std::string_view field) {
    return parse_csv_number(field).has_value();
}

bool is_category_row(const CsvRow& row) {
    return std::ranges::count_if(row.fields, [](std::string_view field) { return !field.empty(); }) >= 2 &&
           std::ranges::any_of(row.fields, is_csv_number);
}

/// Omits empty rows and comments. A row may start with a hexadecimal color, and a header with '#'.
std::vector<CsvRow> split_csv_rows(std::span<const std::string> lines, char separator) {
    std::vector<CsvRow> rows;
    for (std::size_t i = 0; i < lines.size(); ++i) {
        CsvRow row{i + 1, split_fields(lines[i], separator)};
        const bool is_comment_line = lines[i].starts_with('#') && !parse_rgb(row.fields.front());
        if (!is_comment_line && !std::ranges::all_of(row.fields, &std::string_view::empty))
            rows.push_back(std::move(row));
    }
    return rows;
}

/// Uses the separator that yields the most rows with a value. Spaces also occur within names, so they are a last
/// resort.
std::vector<CsvRow> split_with_best_separator(std::span<const std::string> lines) {
    std::vector<CsvRow> best_rows;
    std::ptrdiff_t best_count = 0;
    for (const char separator : {'\t', ';', '|', ',', ' '}) {
        std::vector<CsvRow> rows = split_csv_rows(lines, separator);
        const std::ptrdiff_t count = std::ranges::count_if(rows, is_category_row);
        if (count <= (separator == ' ' ? 2 * best_count : best_count)) continue;
        best_count = count;
        best_rows = std::move(rows);
    }
    return best_rows;
}

bool matches_heading(std::string_view field, std::initializer_list<std::string_view> headings) {
    std::string key = to_lower_case(field);
    std::erase_if(key, [](char character) { return std::isalpha(static_cast<unsigned char>(character)) == 0; });
    return std::ranges::any_of(headings, [&](std::string_view heading) {
        return heading.starts_with('*') ? key.find(heading.substr(1)) != std::string::npos : key == heading;
    });
}

/// Assigns the columns that `header` names. Headings such as "label" and "class" can denote the value or the name,
/// which `first_row` decides. A leading '*' matches any heading that contains the word.
CategoryColumns find_named_columns(const CsvRow& header, const CsvRow& first_row) {
    CategoryColumns columns;
    const auto assign_column = [&](std::optional<std::size_t>& column, std::optional<bool> is_numeric,
                                   std::initializer_list<std::string_view> headings) {
        for (std::size_t i = 0; i < header.fields.size() && !column; ++i) {
            if (!columns.is_assigned(i) && matches_heading(header.fields[i], headings) &&
                (!is_numeric || is_numeric == is_csv_number(first_row.get_field(i))))
                column = i;
        }
    };
    assign_column(columns.channels[0], {}, {"r", "red", "colorr", "colourr"});
    assign_column(columns.channels[1], {}, {"g", "green", "colorg", "colourg"});
    assign_column(columns.channels[2], {}, {"b", "blue", "colorb", "colourb"});
    assign_column(columns.color, {}, {"*color", "*colour", "*hex", "*rgb"});
    assign_column(columns.name, {}, {"*name"});
    assign_column(columns.value, true, {"value", "id", "*code", "labelid", "classid"});
    assign_column(columns.value, true, {"*value", "*id", "*label", "*class", "*category"});
    assign_column(columns.name, false, {"*label", "*class", "*category"});
    assign_column(columns.name, {}, {"*description", "title"});
    return columns;
}

bool is_color_field(std::string_view field) {
    const auto is_hex_digit = [](char character) { return std::isxdigit(static_cast<unsigned char>(character)) != 0; };
    return field.starts_with('#') || field.starts_with("0x") || to_lower_case(field).starts_with("rgb(") ||
           (field.size() == 6 && std::ranges::all_of(field, is_hex_digit)) || parse_numbers(field).size() == 3;
}

/// Assigns the remaining columns by the content of `rows`.
void infer_category_columns(std::span<const CsvRow> rows, CategoryColumns& columns) {
    std::size_t column_count = 0;
    for (const CsvRow& row : rows) column_count = std::max(column_count, row.fields.size());
    const auto find_column = [&](const auto& matches_field,
                                 std::size_t first_column = 0) -> std::optional<std::size_t> {
        for (std::size_t i = first_column; i < column_count; ++i) {
            const auto row =
                std::ranges::find(rows, false, [&](const CsvRow& candidate) { return candidate.get_field(i).empty(); });
            if (!columns.is_assigned(i) && row != rows.end() && matches_field(row->get_field(i))) return i;
        }
        return std::nullopt;
    };
    if (!columns.value) columns.value = find_column(is_csv_number);
    if (!columns.color && !columns.channels[0]) {
        const std::size_t first = find_column(is_csv_number).value_or(column_count);
        if (find_column(is_csv_number, first + 1) == first + 1 && find_column(is_csv_number, first + 2) == first + 2) {
            columns.channels = {first, first + 1, first + 2};
        } else {
            columns.color = find_column(is_color_field);
        }
    }
    if (!columns.name) columns.name = find_column([](std::string_view field) { return !is_csv_number(field); });
}

/// Channels are from 0 to 255, or from 0 to 1 if none exceeds 1 and one has a decimal point.
Rgb parse_color_channels(std::span<const std::string_view> fields) {
    const auto has_decimals = [](std::string_view field) {
        return field.find_first_of(".,") != std::string_view::npos;
    };
    const auto is_fraction = [](std::string_view field) { return parse_csv_number(field) <= 1.0; };
    const double scale =
        std::ranges::any_of(fields, has_decimals) && std::ranges::all_of(fields, is_fraction) ? 255 : 1;
    Rgb color = 0;
    for (unsigned shift = 0; const std::string_view field : fields) {
        const double level = parse_csv_number(field).value_or(-1) * scale;
        if (level < 0 || level > 255) {
            throw_error(DiagnosticCode::invalid_argument, "invalid color channel \"{}\" (expected 0 to 255)",
                        make_excerpt(field));
        }
        color |= static_cast<Rgb>(std::lround(level)) << shift;
        shift += 8;
    }
    return color;
}

Rgb parse_color_field(std::string_view field) {
    std::string text = to_lower_case(field);
    if (text.starts_with("rgb")) text.erase(0, 3);
    std::ranges::replace_if(
        text, [](char character) { return std::string_view("()[],;").find(character) != std::string_view::npos; }, ' ');
    if (const std::vector<std::string_view> channels = split_fields(text, ' '); channels.size() == 3)
        return parse_color_channels(channels);
    if (text.starts_with("0x")) text.replace(0, 2, "#");
    if (text.starts_with('#') && text.size() == 4) text = {'#', text[1], text[1], text[2], text[2], text[3], text[3]};
    if (!text.starts_with('#')) text.insert(0, "#");
    if (text.size() == 9) text.resize(7);  // Drops an alpha channel.
    const std::optional<Rgb> color = parse_rgb(text);
    if (!color) {
        throw_error(DiagnosticCode::invalid_argument, "invalid color \"{}\" (expected #RRGGBB or R,G,B)",
                    make_excerpt(field));
    }
    return *color;
}

void add_category_row(const CsvRow& row, const CategoryColumns& columns, CategoryStyleMap& styles) {
    const std::optional<double> value = parse_csv_number(row.get_field(columns.value));
    if (!value || *value != std::floor(*value)) {
        throw_error(DiagnosticCode::invalid_argument, "invalid value \"{}\" (expected an integer)",
                    make_excerpt(row.get_field(columns.value)));
    }
    CategoryStyle style{replace_control_characters(row.get_field(columns.name)), std::nullopt};
    for (std::size_t i = style.name.find("\"\""); i != std::string::npos; i = style.name.find("\"\"", i + 1))
        style.name.erase(i, 1);
    std::array<std::string_view, 3> channels;
    std::ranges::transform(columns.channels, channels.begin(), [&](auto column) { return row.get_field(column); });
    if (!std::ranges::all_of(channels, &std::string_view::empty)) {
        style.color = parse_color_channels(channels);
    } else if (!row.get_field(columns.color).empty()) {
        style.color = parse_color_field(row.get_field(columns.color));
    }
    if (styles.try_emplace(to_category(*value), style).first->second != style) {
        throw_error(DiagnosticCode::invalid_argument, "value {} already has another name or color",
                    to_category(*value));
    }
}

}  // namespace

CategoryTable parse_category_csv(std::string_view file_content) {
    const std::vector<std::string> lines = split_csv_lines(decode_csv_text(file_content));
    const std::vector<CsvRow> rows = split_with_best_separator(lines);
    // A title can contain a number, so the data starts after the header if there is one.
    const auto is_header = [](const CsvRow& row) {
        return std::ranges::none_of(row.fields, is_csv_number) &&
               std::ranges::count_if(row.fields, [](std::string_view field) {
                   return matches_heading(
                       field, {"value", "id", "code", "label", "class", "*name", "*color", "*colour", "r", "g"});
               }) >= 2;
    };
    const auto header = std::ranges::find_if(rows, is_header);
    const auto first_row = std::find_if(header != rows.end() ? header : rows.begin(), rows.end(), is_category_row);
    if (first_row == rows.end()) {
        throw_error(DiagnosticCode::invalid_argument,
                    "no categories found (expected rows with an integer value and a name or a color, such as "
                    "2,Ground,#a67c52)");
    }
    const auto data_start = header != rows.end() ? std::next(header) : first_row;
    CategoryColumns columns =
        data_start != rows.begin() ? find_named_columns(*std::prev(data_start), *first_row) : CategoryColumns{};
    infer_category_columns({first_row, rows.end()}, columns);

    CategoryStyleMap styles;
    for (const CsvRow& row : std::span(data_start, rows.end())) {
        try {
            add_category_row(row, columns, styles);
        } catch (const Error& error) {
            throw_diagnostic(error.get_diagnostic().with_context(fmt::format("line {}", row.line_number)));
        }
    }
    return {std::make_shared<const CategoryStyleMap>(std::move(styles)),
            lines.front().starts_with(attribute_line_prefix) ? lines.front().substr(attribute_line_prefix.size()) : ""};
}

CategoryTable read_category_csv(const std::filesystem::path& path) {
    return call_with_source(path.string(), [&] {
        const FileHandle file = FileHandle::open_read_only(path);
        if (file.size() > max_category_file_bytes) {
            throw_error(DiagnosticCode::limit_exceeded, "category file size is {} bytes (maximum {})", file.size(),
                        max_category_file_bytes);
        }
        return parse_category_csv(file.read(std::nullopt).as_text());
    });
}

std::string format_category_csv(const CategoryTable& table) {
    std::string text = table.attribute.empty() ? "" : fmt::format("{}{}\n", attribute_line_prefix, table.attribute);
    // Tabs cannot occur in names.
    text += "value\tname\tcolor\n";
    for (const auto& [value, style] : *table.styles) {
        std::string quoted_name;
        for (const char character : style.name) quoted_name.append(character == '"' ? 2 : 1, character);
        text += fmt::format("{}\t\"{}\"\t{}\n", value, quoted_name, style.color ? format_rgb(*style.color) : "");
    }
    return text;
}

}  // namespace cairn
