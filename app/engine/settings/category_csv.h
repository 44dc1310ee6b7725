#pragma once

#include "renderer/color/category_table.h"

#include <filesystem>

namespace cairn {

/// Parses a delimited table of values, names and colors, as described in docs/color.md. Throws an `Error` that names
/// the invalid line.
CategoryTable parse_category_csv(std::string_view file_content);
CategoryTable read_category_csv(const std::filesystem::path& path);

/// The inverse of `parse_category_csv`. `table` must have styles.
std::string format_category_csv(const CategoryTable& table);

}  // namespace cairn
