#pragma once

#include <algorithm>
#include <cmath>

namespace cairn {

/// A delay or timeout that doubles with each retry.
struct ExponentialBackoff {
    double initial_ms = 0;
    double max_ms = 0;

    /// `retry_index` is 0 for the first retry.
    double get_delay_ms(int retry_index) const { return std::min(std::ldexp(initial_ms, retry_index), max_ms); }
};

}  // namespace cairn
