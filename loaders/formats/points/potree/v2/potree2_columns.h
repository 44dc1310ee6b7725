#pragma once

#include "octree/points/point_batch.h"

namespace cairn {

/// The byte range of one metadata attribute within a record. The BROTLI encoding stores each group as one column.
struct ColumnGroup {
    enum class Kind : std::uint8_t { plain, position, rgb };

    Kind kind = Kind::plain;
    std::size_t offset = 0;
    std::size_t size = 0;

    /// Returns the encoded bytes per point. Position and color are Morton-encoded in 64-bit words.
    std::size_t get_encoded_size() const;
};

Bytes encode_brotli_node(const Bytes& records, std::size_t stride, std::span<const ColumnGroup> groups);

PointBatch decode_brotli_node(const Bytes& bytes, std::uint64_t point_count, const RecordLayout& layout,
                              std::span<const ColumnGroup> groups);

}  // namespace cairn
