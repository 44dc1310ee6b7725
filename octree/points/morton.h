#pragma once

#include <cstdint>

namespace cairn {

/// Moves bit k of a 21-bit value to bit 3k.
constexpr std::uint64_t spread_bits(std::uint64_t value) {
    value = (value | value << 32U) & 0x001f00000000ffffULL;
    value = (value | value << 16U) & 0x001f0000ff0000ffULL;
    value = (value | value << 8U) & 0x100f00f00f00f00fULL;
    value = (value | value << 4U) & 0x10c30c30c30c30c3ULL;
    return (value | value << 2U) & 0x1249249249249249ULL;
}

/// The inverse of `spread_bits`. Ignores bits whose index is not a multiple of 3.
constexpr std::uint32_t compact_bits(std::uint64_t value) {
    value &= 0x1249249249249249ULL;
    value = (value | value >> 2U) & 0x10c30c30c30c30c3ULL;
    value = (value | value >> 4U) & 0x100f00f00f00f00fULL;
    value = (value | value >> 8U) & 0x001f0000ff0000ffULL;
    value = (value | value >> 16U) & 0x001f00000000ffffULL;
    return static_cast<std::uint32_t>((value | value >> 32U) & 0x1fffffULL);
}

/// Each 3-bit group of the result is an octant index, 4x + 2y + z.
constexpr std::uint64_t encode_morton(std::uint32_t x, std::uint32_t y, std::uint32_t z) {
    return spread_bits(x) << 2U | spread_bits(y) << 1U | spread_bits(z);
}

}  // namespace cairn
