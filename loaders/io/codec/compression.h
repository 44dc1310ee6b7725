#pragma once

#include "octree/core/bytes.h"

#include <cstdint>
#include <string>

namespace cairn {

inline constexpr std::string_view gzip_extension = ".gz";

/// Both throw unless `compressed_data` decompresses to exactly `record_count` records of `stride` bytes.
Bytes decompress_zstd(const Bytes& compressed_data, std::uint64_t record_count, std::size_t stride);
Bytes decompress_brotli(const Bytes& compressed_data, std::uint64_t record_count, std::size_t stride);

Bytes compress_brotli(const Bytes& raw_data);

/// Compress and decompress a single Zstandard frame that has a content size and a checksum.
Bytes compress_zstd(std::span<const std::byte> raw_data);
Bytes decompress_zstd(const Bytes& compressed_data, std::size_t max_bytes);

/// Decompresses gzip or zlib data. Throws `DiagnosticCode::limit_exceeded` if the result would exceed `max_bytes`.
Bytes decompress_zlib(const Bytes& compressed_data, std::size_t max_bytes);

/// Decompresses the first chunk of gzip or zlib data. Returns an empty string if `header_bytes` is too short or
/// corrupt.
std::string decompress_zlib_prefix(const Bytes& header_bytes);

/// Returns `record_count * stride`. Throws if the product exceeds `max_payload_bytes`.
std::size_t compute_checked_size(std::uint64_t record_count, std::size_t stride);

/// Decompression bomb guard. Throws like `compute_checked_size`, and also if the records are large and their ratio to
/// `compressed_bytes` is implausibly high.
void check_compression_ratio(std::size_t compressed_bytes, std::uint64_t record_count, std::size_t stride);

}  // namespace cairn
