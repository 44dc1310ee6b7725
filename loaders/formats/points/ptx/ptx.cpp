#include "loaders/formats/points/ptx/ptx.h"

#include "loaders/formats/points/csv/column_inference.h"
#include "loaders/formats/text/encoding.h"
#include "loaders/formats/text/text_reader.h"

namespace cairn {
namespace {

/// The number of values on each line of a scan header: columns, rows, scanner position, scanner axes and a 4x4 matrix.
constexpr std::array<std::size_t, 10> header_line_value_counts{1, 1, 3, 3, 3, 3, 4, 4, 4, 4};
constexpr std::size_t first_matrix_line = 6;
constexpr double max_cell_count = 1e15;

struct ScanHeader {
    std::uint64_t cell_count = 0;
    glm::dmat4x3 pose{};
};

template <typename LineReader>
std::optional<ScanHeader> read_scan_header(const LineReader& read_line) {
    std::array<std::vector<double>, header_line_value_counts.size()> lines;
    for (std::size_t i = 0; i < lines.size(); ++i) {
        lines[i] = parse_numbers(read_line());
        if (lines[i].size() != header_line_value_counts[i]) return std::nullopt;
    }
    const double cell_count = lines[0][0] * lines[1][0];
    if (!(cell_count >= 0 && cell_count < max_cell_count)) return std::nullopt;
    ScanHeader header{static_cast<std::uint64_t>(cell_count)};
    for (int row = 0; row < 4; ++row) {
        // The PTX matrix multiplies row vectors, so its rows are the columns of `pose`.
        const std::vector<double>& line = lines[first_matrix_line + static_cast<std::size_t>(row)];
        header.pose[row] = {line[0], line[1], line[2]};
    }
    return header;
}

bool is_ptx(const Bytes& header_bytes) {
    const std::vector<std::string> lines = read_header_lines(header_bytes);
    auto line_iterator = lines.begin();
    return lines.size() >= header_line_value_counts.size() && read_scan_header([&] { return *line_iterator++; });
}

PointReaderPtr open_ptx(const RawOpenContext& context) {
    const Utf8Text text = as_utf8(context);
    TextPointInput points{text.input, {}, {}};
    PointReader::Description description;
    description.info.format = "ptx";
    std::size_t column_count = 4;

    for (InputCursor cursor(*text.input, text.start_offset); !InputCursor(cursor).read_line().empty();) {
        context.task.throw_if_cancelled();
        const std::optional<ScanHeader> header = read_scan_header([&] { return cursor.read_line(); });
        if (!header) {
            description.info.diagnostics.push_back(
                {DiagnosticCode::corrupt_data,
                 fmt::format("corrupt PTX header of scan {} before offset {} (expected the column and row counts, 4 "
                             "lines of 3 numbers and a 4x4 matrix)",
                             points.sections.size() + 1, cursor.get_offset())});
            break;
        }
        const std::uint64_t data_offset = cursor.get_offset();
        if (header->cell_count > 0)
            column_count = std::max(column_count, parse_numbers(InputCursor(cursor).read_line()).size());
        description.declared_record_count += header->cell_count;
        cursor.skip_lines(header->cell_count, context.task);
        points.sections.push_back({{data_offset, cursor.get_offset() - data_offset}, header->pose});
    }
    constexpr std::array column_names{"x", "y", "z", "intensity", "red", "green", "blue"};
    for (const char* name :
         std::span(column_names).first(column_count >= column_names.size() ? column_names.size() : 4))
        points.format.add_column(make_text_attribute(name));
    while (points.format.columns.size() < column_count)
        points.format.add_column(make_text_attribute(fmt::format("column_{}", points.format.columns.size() + 1)));
    return read_text_points(std::move(points), std::move(description));
}

}  // namespace

Format make_ptx_format() {
    return {"PTX", "", "*.ptx", "application/x-ptx", is_ptx, open_ptx};
}

}  // namespace cairn
