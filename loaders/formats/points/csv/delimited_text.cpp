#include "loaders/formats/points/csv/delimited_text.h"

#include "loaders/formats/points/csv/column_inference.h"
#include "loaders/formats/points/csv/column_names.h"
#include "loaders/formats/points/csv/dialect.h"
#include "loaders/formats/records/color_scale.h"
#include "loaders/formats/text/encoding.h"
#include "loaders/formats/text/text_reader.h"
#include "octree/core/string_utils.h"

#include <algorithm>

namespace cairn {
namespace {

constexpr std::size_t max_preamble_lines = 10'000;

/// Parses a line that contains only a point count. In a PTS file, such a line precedes each block of points.
std::optional<std::uint64_t> parse_count_line(std::string_view line) {
    const std::string_view text = trim_whitespace(line);
    const bool is_count =
        !text.empty() && text.size() < 19 && text.find_first_not_of("0123456789") == std::string_view::npos;
    return is_count ? std::optional(std::stoull(std::string(text))) : std::nullopt;
}

/// The data rows of a table and the preamble lines before them.
struct Table {
    TableShape shape;
    Dialect dialect;
    ByteRange data_range;
    std::vector<std::string> preamble_lines;
    std::vector<ColumnSample> columns;
};

std::vector<ColumnSample> sample_columns(std::span<const std::string> lines, const TableShape& shape,
                                         char decimal_mark) {
    std::vector<ColumnSample> columns(shape.column_count);
    for (const std::string& line : lines) {
        std::vector<std::string_view> fields = split_fields(line, shape.separator);
        fields.resize(shape.column_count);
        for (std::size_t i = 0; i < columns.size(); ++i) {
            const std::optional<double> value = parse_number(fields[i], decimal_mark);
            columns[i].values.push_back(value.value_or(std::nan("")));
            columns[i].non_numeric_count += !value && !fields[i].empty() ? 1U : 0U;
        }
    }
    return columns;
}

Table detect_table(const Utf8Text& text) {
    const Input& input = *text.input;
    Table table{detect_table_shape(sample_lines(input, {text.start_offset, input.size() - text.start_offset})),
                {},
                {input.size(), 0},
                {},
                {}};
    for (InputCursor cursor(input, text.start_offset); !cursor.is_at_end();) {
        const std::uint64_t line_offset = cursor.get_offset();
        const std::string_view line = cursor.read_line();
        if (table.shape.column_count > 0 && table.shape.is_data_row(line)) {
            table.data_range = {line_offset, input.size() - line_offset};
            break;
        }
        if (table.preamble_lines.size() == max_preamble_lines) {
            throw_error(DiagnosticCode::limit_exceeded, "text file has no point row in the first {} lines",
                        max_preamble_lines);
        }
        if (!line.empty()) table.preamble_lines.emplace_back(line);
    }
    std::vector<std::string> lines = sample_lines(input, table.data_range);
    std::erase_if(lines, [&](const std::string& line) { return !table.shape.is_data_row(line); });
    table.dialect = {table.shape.separator, detect_decimal_mark(lines, table.shape.separator)};
    table.columns = sample_columns(lines, table.shape, table.dialect.decimal_mark);
    return table;
}

std::size_t count_used_columns(const Table& table) {
    const auto is_blank = [](const ColumnSample& column) {
        return !column.is_numeric() && column.non_numeric_count == 0;
    };
    std::size_t used_count = table.columns.size();
    while (used_count > 0 && is_blank(table.columns[used_count - 1])) --used_count;
    return used_count;
}

/// Returns the column names if a line in `table.preamble_lines` is a header.
std::optional<ColumnNames> find_header(const Table& table) {
    for (auto line = table.preamble_lines.rbegin(); line != table.preamble_lines.rend(); ++line) {
        ColumnNames header = parse_header_line(*line, table.shape.separator);
        if (header.count_axes() < 3) continue;
        // R and pandas write the row index in an unnamed column.
        if (header.names.size() + 1 == count_used_columns(table) && table.columns.front().is_row_index())
            header.names.insert(header.names.begin(), "row");
        const std::size_t name_count = header.names.size();
        if (table.shape.separator == ',' && name_count < count_used_columns(table) && !is_blank_or_comment(*line)) {
            throw_error(DiagnosticCode::corrupt_data,
                        "CSV header has {} columns, but the rows have {}; if the numbers have decimal commas, save the "
                        "file with semicolons as separators",
                        name_count, count_used_columns(table));
        }
        // With a space separator, a two-word name would shift later columns, and a sentence could be misdetected as a
        // header.
        if (table.shape.separator != ' ' || name_count <= table.shape.column_count) return header;
        if (std::ranges::all_of(std::span(header.names).first(3),
                                [](const std::string& name) { return is_position({name}); })) {
            header.names.resize(3);
            return header;
        }
        throw_error(DiagnosticCode::ambiguous_columns,
                    "text header \"{}\" has {} names, but the rows have {} columns; name the columns with --columns",
                    make_excerpt(*line), name_count, table.shape.column_count);
    }
    if (table.preamble_lines.empty() || table.shape.column_count == 0) return std::nullopt;
    const ColumnNames last_preamble_names = parse_header_line(table.preamble_lines.back(), table.shape.separator);
    const bool matches_column_count = std::ranges::count(last_preamble_names.names, "") == 0 &&
                                      last_preamble_names.names.size() == table.shape.column_count;
    if (matches_column_count &&
        (last_preamble_names.count_axes() > 0 || (table.shape.separator != ' ' && table.shape.column_count > 3))) {
        throw_error(DiagnosticCode::ambiguous_columns,
                    "text header \"{}\" does not name the x, y and z columns; name the columns with --columns",
                    make_excerpt(table.preamble_lines.back()));
    }
    return std::nullopt;
}

ColumnNames determine_column_names(const Table& table, bool is_pts, const std::string& columns_option) {
    if (!columns_option.empty()) return parse_columns_option(columns_option);
    if (std::optional<ColumnNames> header = find_header(table)) {
        // Columns without a name in the header are named by their 1-based index.
        header->names.resize(std::max(header->names.size(), table.columns.size()));
        for (std::size_t i = 0; i < header->names.size(); ++i) {
            if (header->names[i].empty()) header->names[i] = fmt::format("column_{}", i + 1);
        }
        return *header;
    }
    if (table.data_range.size == 0) return parse_columns_option("x,y,z");
    if (is_pts && table.shape.column_count == 7 && table.shape.numeric_count == 7)
        return parse_columns_option("x,y,z,intensity,r,g,b");
    return {infer_column_names(table.columns)};
}

RowFormat make_row_format(const Table& table, const ColumnNames& names) {
    RowFormat format{table.dialect, {}, {}};
    for (std::size_t i = 0; i < std::max(names.names.size(), table.columns.size()); ++i) {
        const std::string name = i < names.names.size() ? names.names[i] : "";
        const ColumnSample column = i < table.columns.size() ? table.columns[i] : ColumnSample{};
        if (is_position({name}) && table.data_range.size > 0 && !column.is_numeric()) {
            throw_error(DiagnosticCode::incompatible, "text column {} is not numeric (expected the {} coordinate)",
                        i + 1, name);
        }
        const bool is_unused = !column.is_numeric() && (column.non_numeric_count > 0 || name.starts_with("column_"));
        if (name.empty() || (is_unused && !is_position({name}))) {
            format.skip_column();
        } else {
            format.add_column(make_text_attribute(name, column));
        }
    }
    return format;
}

/// Detects XYZ, CSV, TXT and PTS, i.e. any text with numeric rows.
bool is_delimited(const Bytes& header_bytes) {
    const std::vector<std::string> lines = read_header_lines(header_bytes);
    if (lines.empty() || is_json(header_bytes) || trim_whitespace(lines.front()).starts_with('<')) return false;
    if (to_lower_case(trim_whitespace(lines.front())).starts_with("ncols")) return false;  // Esri ASCII raster.
    const TableShape shape = detect_table_shape(lines);
    if (shape.column_count == 0) {
        const bool has_only_comments = lines.size() > 50 && std::ranges::all_of(lines, is_blank_or_comment);
        return has_only_comments || parse_count_line(lines.front()) == 0 ||
               (lines.size() == 1 && parse_header_line(lines.front(), ',').count_axes() == 3);
    }
    // Other text files may contain occasional numeric lines, so require one among the last lines.
    const std::span last_lines = std::span(lines).last(std::min<std::size_t>(lines.size(), 8));
    return std::ranges::any_of(last_lines, [&](const std::string& line) { return shape.is_data_row(line); });
}

PointReaderPtr open_delimited(const RawOpenContext& context) {
    const Utf8Text text = as_utf8(context);
    const Table table = detect_table(text);
    const std::optional<std::uint64_t> declared_count =
        table.preamble_lines.size() == 1 ? parse_count_line(table.preamble_lines.front()) : std::nullopt;
    const bool is_pts = declared_count && table.shape.separator != ';' && table.shape.separator != ',';
    const ColumnNames names = determine_column_names(table, is_pts, context.options.columns);

    PointReader::Description description{.declared_record_count = is_pts ? *declared_count : 0};
    description.info.format = table.shape.separator == ' ' || table.shape.separator == '\t' ? "xyz" : "csv";
    if (is_pts) description.info.format = "pts";
    if (!text.input->get_identity().empty() && text.input->size() < context.input->size()) {
        description.info.diagnostics.push_back(
            {DiagnosticCode::corrupt_data, fmt::format("text file ends in {} zero bytes; the copy may be incomplete",
                                                       context.input->size() - text.input->size())});
    }
    if (names.is_geographic) description.info.coordinate_system = {"", "longitude and latitude", true, {"degree"}, {}};

    // Concatenated files contain repeated headers.
    TextPointInput points{text.input,
                          make_row_format(table, names),
                          {{table.data_range}},
                          [preamble_lines = table.preamble_lines, is_pts](std::string_view line) {
                              return (is_pts && parse_count_line(line)) || std::ranges::count(preamble_lines, line) > 0;
                          }};
    return open_with_color_scale(points.format.layout, [&](const RecordLayout& layout) {
        points.format.layout = layout;
        return read_text_points(points, description);
    });
}

}  // namespace

Format make_delimited_format() {
    return {.title = "PTS, XYZ, CSV",
            .metadata_file_name = "",
            .file_patterns = "*.pts *.xyz *.csv *.tsv *.txt *.asc",
            .mime_types = "application/x-pts application/x-xyz-points",
            .matches_header = is_delimited,
            .open = open_delimited,
            .generic_patterns = "*.csv *.tsv *.txt *.asc"};
}

}  // namespace cairn
