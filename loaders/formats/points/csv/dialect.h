#pragma once

#include "loaders/io/text/field_parsing.h"

#include <span>

namespace cairn {

/// The separator and row length that yield the most numeric fields.
struct TableShape {
    char separator = ' ';
    std::size_t column_count = 0;   ///< 0 if no line is a numeric row.
    std::size_t numeric_count = 0;  ///< Mean number of numeric fields per row.

    /// Distinguishes the first data row from preceding title and header lines.
    bool is_data_row(std::string_view line) const;
};

TableShape detect_table_shape(std::span<const std::string> lines);

/// Throws if `lines` use both '.' and ',' as the decimal mark.
char detect_decimal_mark(std::span<const std::string> lines, char separator);

}  // namespace cairn
