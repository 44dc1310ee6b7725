#pragma once

#include "octree/tree/tree_source.h"
#include "octree/volume/brick.h"

// Encoders and decoders for the sections of a .cvox file (see docs/cvox.md). Decoders throw on corrupt data.
namespace cairn::cvox {

struct Header {
    std::array<char, 4> magic{'C', 'V', 'O', 'X'};
    std::uint32_t version = 1;
    std::uint64_t description_offset = 0;
    std::uint32_t description_size = 0;
    std::uint32_t root_page_size = 0;  ///< The root page follows the description and ends the file.

    ByteRange get_footer_range() const {
        return {description_offset, std::uint64_t{description_size} + root_page_size};
    }
};

struct Description {
    CloudInfo cloud;
    VolumeInfo volume;
    std::optional<std::uint64_t> fingerprint;  ///< Fingerprint of the input. Set only in cache files.
};

Bytes encode_description(const Description& description);
Description decode_description(const Bytes& bytes);

Bytes encode_page(std::span<const NodeRecord> records);
std::vector<NodeRecord> decode_page(const Bytes& bytes, int depth);

/// With `is_byte_shuffled`, the values are stored as four byte planes, which compresses floats better.
Bytes encode_brick(const Brick& brick, bool is_byte_shuffled);
Brick decode_brick(const Bytes& bytes, bool is_byte_shuffled);

}  // namespace cairn::cvox
