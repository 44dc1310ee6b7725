#pragma once

#include "support/point_cloud.h"

#include <bit>

namespace cairn::test {

/// Writes float64 positions and 8-bit color.
std::string make_ply_file(const PointCloud& cloud, std::endian byte_order = std::endian::little);

/// Formats one line per point. `row_format` can use the named arguments x, y, z, r, g, b and i. Positions have three
/// decimals.
std::string format_text_rows(const PointCloud& cloud, const std::string& row_format = "{x} {y} {z} {r} {g} {b}\n");

/// `data_mode` is "ascii", "binary" or "binary_compressed". Every tenth record is NaN, and color is packed into a
/// float.
std::string make_pcd_file(const PointCloud& cloud, const std::string& data_mode);

}  // namespace cairn::test
