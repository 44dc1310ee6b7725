#pragma once

#include "octree/core/interval.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

namespace cairn {

/// Returns the nearest-rank percentile of `values` at `fraction`, in (0, 1]. `values` must not be empty.
template <typename T>
T compute_percentile(std::vector<T> values, double fraction) {
    std::ranges::sort(values);
    return values[static_cast<std::size_t>(std::ceil(fraction * static_cast<double>(values.size()))) - 1];
}

/// Returns the range of `values` without outliers: the lowest 1% and the highest 1%, but at least `min_trim_count`
/// values at each end. Reorders `values`, which must contain no NaN and more than 2 * `min_trim_count` elements.
inline Interval compute_trimmed_range(std::span<double> values, std::size_t min_trim_count = 0) {
    const auto trim_count = static_cast<std::ptrdiff_t>(std::max(values.size() / 100, min_trim_count));
    const auto select_value = [&](std::span<double>::iterator position) {
        std::ranges::nth_element(values, position);
        return *position;
    };
    return {select_value(values.begin() + trim_count), select_value(values.end() - 1 - trim_count)};
}

}  // namespace cairn
