#pragma once

#include "octree/query/point_filter.h"

namespace cairn {

// Each function throws an `Error` that describes the expected syntax.

/// "X0,Y0,Z0,X1,Y1,Z1": any two opposite corners.
Box parse_box(std::string_view text);

/// "X,Y,X,Y,...", with at least `min_point_count` points.
std::vector<glm::dvec2> parse_xy_points(std::string_view text, std::size_t min_point_count);

/// "LOW..HIGH", where either bound may be omitted, or a single number.
Interval parse_interval(std::string_view text);

/// "2,building,64..70".
std::bitset<256> parse_classes(std::string_view text);

/// "intensity=100..900".
AttributeRange parse_attribute_range(std::string_view text);

}  // namespace cairn
