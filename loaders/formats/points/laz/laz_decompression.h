#pragma once

#include "loaders/formats/points/las/las_header.h"
#include "octree/points/point_batch.h"

namespace cairn {

/// Decompresses all records of `file`, an in-memory LAZ file described by `header`.
Bytes decompress_laz_file(const LasHeader& header, const Bytes& file, const AttributeSelection& requested_attributes);

/// Decompresses the first `point_count` records of `chunk`, a chunk of the LAZ file described by `header`.
Bytes decompress_laz_chunk(const LasHeader& header, const Bytes& chunk, std::uint64_t point_count,
                           const AttributeSelection& requested_attributes);

/// LAZ has no checksums, so corrupt data can decode without an error. Throws if `records` has many positions far
/// outside `header.bounds` on both sides of an axis, which stale bounds or outliers do not cause.
void validate_decoded_positions(const LasHeader& header, std::span<const std::byte> records);

}  // namespace cairn
