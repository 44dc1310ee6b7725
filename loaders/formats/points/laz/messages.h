#pragma once

#include "loaders/io/subprocess/message_protocol.h"

namespace cairn::laz {

// The protocol between Cairn and cairn-laz, which decodes one file at a time. A small node needs only one round trip,
// because each round trip costs a context switch.

/// Payload: a `DecodeRequest`, an `OpenRequest`, its `ByteOverride` entries, and the first bytes of the file.
inline constexpr MessageType open_message_type = make_custom_message_type(0);
inline constexpr MessageType decode_message_type = make_custom_message_type(1);
/// Payload: decoded records, followed by the current file offset.
inline constexpr MessageType records_message_type = make_custom_message_type(2);

struct DecodeRequest {
    std::int64_t first_point = -1;  ///< Negative to continue after the previous request.
    std::uint64_t point_count = 0;
};

struct OpenRequest {
    std::uint64_t file_size = 0;
    std::uint64_t buffer_size_bytes = 0;
    std::uint64_t override_count = 0;
    std::uint32_t layer_mask = 0;
    std::uint16_t record_length = 0;
    std::uint16_t point_format = 0;
};

/// Replaces one byte of the file as read by LASzip.
struct ByteOverride {
    std::uint64_t offset = 0;
    std::uint64_t value = 0;
};

}  // namespace cairn::laz
