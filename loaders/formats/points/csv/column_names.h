#pragma once

#include "loaders/io/text/field_parsing.h"

#include <span>

namespace cairn {

/// The canonical name of each column. An empty name marks a column to skip.
struct ColumnNames {
    std::vector<std::string> names;
    bool is_geographic = false;  ///< True if x and y were named longitude and latitude.

    /// Returns how many of x, y and z occur in `names`.
    std::size_t count_axes() const;
};

/// Throws if two columns match the same alias of an axis.
ColumnNames parse_header_line(std::string_view line, char separator);

/// Parses the value of `--columns`. Throws unless `option` contains x, y and z.
ColumnNames parse_columns_option(std::string_view option);

}  // namespace cairn
