#pragma once

#include <string>
#include <vector>

namespace cairn::test {

struct E57Column {
    std::string name;
    std::vector<double> values;
    /// The width of a scaled integer stored relative to `minimum`; 0 for float64.
    int bit_width = 0;
    double scale = 1;
    std::int64_t minimum = 0;
};

struct E57TestScan {
    std::vector<E57Column> columns;
    std::string extra_xml{};  ///< Additional scan elements, e.g. a pose.
};

/// Packets are small, split values at their boundaries, and hold a different record range for each field.
std::string make_e57_file(const std::vector<E57TestScan>& scans);

}  // namespace cairn::test
