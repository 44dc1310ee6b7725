#pragma once

#include <cstddef>
#include <cstdint>

namespace cairn {

/// Computes `((value - origin) * scale - corner) * steps_per_unit`, clamped to [0, `max_step`] and rounded down.
struct Quantizer {
    double origin = 0;
    double scale = 1;
    double corner = 0;
    double steps_per_unit = 1;
    double max_step = 0;

    /// `values` and `steps` must have capacity for `count` rounded up to a multiple of 8. NaN maps to 0.
    void apply(const double* values, std::size_t count, std::int32_t* steps) const;
};

}  // namespace cairn
