#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace cairn {

/// Computes the CRC-32C (Castagnoli) of `bytes`, which must be smaller than 2 GB.
std::uint32_t compute_crc32c(std::span<const std::byte> bytes);

/// Computes the 64-bit XXH3 hash of `text`. The result is the same on every platform, so it may be stored.
std::uint64_t compute_xxh3(std::string_view text);

}  // namespace cairn
