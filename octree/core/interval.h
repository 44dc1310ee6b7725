#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>

namespace cairn {

/// The closed interval [`low`, `high`]. Empty by default.
struct Interval {
    double low = std::numeric_limits<double>::infinity();
    double high = -std::numeric_limits<double>::infinity();

    static constexpr Interval make_unbounded() { return {Interval{}.high, Interval{}.low}; }

    bool empty() const { return !(low <= high); }
    double get_length() const { return high - low; }
    double get_midpoint() const { return (low + high) / 2; }
    bool contains(double value) const { return value >= low && value <= high; }

    void expand(double value) { expand(Interval{value, value}); }
    void expand(const Interval& other) {
        low = std::min(low, other.low);
        high = std::max(high, other.high);
    }

    bool operator==(const Interval&) const = default;
};

/// Divides [0, 1] into `count` equal subintervals and returns the one at `index`.
inline Interval make_unit_subinterval(std::size_t index, std::size_t count) {
    return {static_cast<double>(index) / static_cast<double>(count),
            static_cast<double>(index + 1) / static_cast<double>(count)};
}

}  // namespace cairn
