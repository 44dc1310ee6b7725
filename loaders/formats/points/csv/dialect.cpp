#include "loaders/formats/points/csv/dialect.h"

#include "octree/core/error.h"
#include "octree/core/string_utils.h"

#include <algorithm>
#include <map>

namespace cairn {
namespace {

constexpr std::size_t min_numeric_fields = 2;

struct RowShape {
    std::size_t field_count = 0;
    std::size_t numeric_count = 0;
    std::size_t non_numeric_count = 0;
};

RowShape compute_row_shape(std::string_view line, char separator) {
    RowShape shape;
    for (const std::string_view field : split_fields(line, separator)) {
        ++shape.field_count;
        // Prevents "1,250 300,125" from being split into three numbers.
        const bool is_split_by_space = separator == ',' && field.find(' ') != std::string_view::npos;
        if (!field.empty()) {
            ++(!is_split_by_space && (parse_number(field, '.') || parse_number(field, ',')) ? shape.numeric_count
                                                                                            : shape.non_numeric_count);
        }
    }
    return shape;
}

struct DecimalMarkExamples {
    std::string_view point_example;
    std::string_view comma_example;
};

void record_example(std::string_view field, DecimalMarkExamples& unambiguous_examples,
                    DecimalMarkExamples& ambiguous_examples) {
    if (field.find_first_of(".,") == std::string_view::npos) return;
    const bool is_valid_with_point = parse_number(field, '.').has_value();
    const bool is_valid_with_comma = parse_number(field, ',').has_value();
    if (is_valid_with_point && is_valid_with_comma) {
        (field.find('.') != std::string_view::npos ? ambiguous_examples.point_example
                                                   : ambiguous_examples.comma_example) = field;
    } else if (is_valid_with_point || is_valid_with_comma) {
        (is_valid_with_point ? unambiguous_examples.point_example : unambiguous_examples.comma_example) = field;
    }
}

}  // namespace

bool TableShape::is_data_row(std::string_view line) const {
    const RowShape row = compute_row_shape(line, separator);
    // A row with one invalid field is a data row. It must be reported, not skipped as a title.
    const std::size_t min_numeric_count = std::min<std::size_t>(
        numeric_count, separator != ' ' && row.field_count == column_count ? min_numeric_fields : 3);
    if (is_blank_or_comment(line) || row.numeric_count < min_numeric_count) return false;
    return (row.non_numeric_count == 0 && row.numeric_count >= 3) || 2 * row.numeric_count > numeric_count + 2 ||
           (row.field_count == column_count && row.numeric_count + 1 >= numeric_count);
}

TableShape detect_table_shape(std::span<const std::string> lines) {
    TableShape best_shape;
    std::size_t best_score = 0;
    for (const char separator : {';', '\t', ',', '|', ' '}) {
        struct RowCounts {
            std::size_t row_count = 0;
            std::size_t numeric_count = 0;
        };
        std::map<std::size_t, RowCounts> counts_by_row_length;
        for (const std::string& line : lines) {
            const RowShape row = compute_row_shape(line, separator);
            if (row.numeric_count < min_numeric_fields ||
                (separator == ' ' && row.numeric_count < 3 && row.non_numeric_count > 0))
                continue;
            ++counts_by_row_length[row.field_count].row_count;
            counts_by_row_length[row.field_count].numeric_count += row.numeric_count;
        }
        for (const auto& [field_count, counts] : counts_by_row_length) {
            if (counts.numeric_count <= best_score) continue;
            best_score = counts.numeric_count;
            best_shape = {separator, field_count, (counts.numeric_count + counts.row_count / 2) / counts.row_count};
        }
    }
    return best_shape;
}

char detect_decimal_mark(std::span<const std::string> lines, char separator) {
    // "1,234" is ambiguous; "1,5" and "1.234,5" are unambiguous.
    DecimalMarkExamples unambiguous_examples;
    DecimalMarkExamples ambiguous_examples;
    for (const std::string& line : lines) {
        for (const std::string_view field : split_fields(line, separator))
            record_example(field, unambiguous_examples, ambiguous_examples);
    }
    const auto& [point_example, comma_example] =
        unambiguous_examples.point_example.empty() && unambiguous_examples.comma_example.empty() ? ambiguous_examples
                                                                                                 : unambiguous_examples;
    if (!point_example.empty() && !comma_example.empty()) {
        throw_error(DiagnosticCode::corrupt_data,
                    R"(text file mixes decimal marks, as in "{}" and "{}"; save the file with one decimal mark)",
                    make_excerpt(point_example), make_excerpt(comma_example));
    }
    return comma_example.empty() ? '.' : ',';
}

}  // namespace cairn
