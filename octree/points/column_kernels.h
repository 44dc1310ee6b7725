#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace cairn {

// SIMD loops over the columns of a block, using the widest vectors that the CPU supports.

/// Copies the 4-byte `values` whose flag is 1 to `output`, and skips those whose flag is 0. May write up to 16 values
/// past the end of the result.
void copy_flagged_values(const void* values, std::span<const std::uint8_t> flags, void* output);

/// Returns the minimum and maximum of `values`, which must not be empty.
std::pair<std::int32_t, std::int32_t> compute_min_max(std::span<const std::int32_t> values);

/// Clears `flags[i]` if `values[i]` is outside [`low`, `high`]. `flags` must have one element per value.
void filter_by_range(std::span<const double> values, double low, double high, std::span<std::uint8_t> flags);
void filter_by_range(std::span<const std::int32_t> values, std::int32_t low, std::int32_t high,
                     std::span<std::uint8_t> flags);

/// Writes the Morton code of each cell, after clamping it to `bits` bits per axis and dropping the low `shift` bits.
/// The code is shifted left by `index_bits`, which hold the cell's index.
void compute_morton_keys(const std::array<std::vector<std::int32_t>, 3>& cells, int bits, int shift, int index_bits,
                         std::span<std::uint64_t> keys);

}  // namespace cairn
