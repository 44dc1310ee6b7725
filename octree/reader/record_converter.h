#pragma once

#include "octree/points/point_batch.h"

#include <cmath>
#include <limits>

namespace cairn {

/// Stores `value` as a `T`. If `T` is an integer type, `value` is rounded and clamped, and NaN is stored as 0.
template <typename T>
void store_number(std::byte* destination, double value) {
    if constexpr (std::is_floating_point_v<T>) {
        store_unaligned(destination, static_cast<T>(value));
    } else {
        // The maximum of a 64-bit integer type is not representable as a double and would round out of range.
        constexpr double max_value =
            static_cast<double>(std::numeric_limits<T>::max()) * (sizeof(T) == 8 ? 1 - 0x1p-53 : 1);
        const double clamped_value = std::clamp(value, static_cast<double>(std::numeric_limits<T>::min()), max_value);
        store_unaligned(destination, std::isnan(value)
                                         ? T{}
                                         : static_cast<T>(clamped_value + std::copysign(0.5 - 0x1p-54, clamped_value)));
    }
}

/// Converts `batch` to records in `layout`, which must have no bit fields. Each field is filled from the column of the
/// same name, or with zeros if there is none. Values are copied bitwise if type, scale and offset match, and are
/// otherwise re-encoded.
Bytes to_records(const PointBatch& batch, const RecordLayout& layout);

}  // namespace cairn
