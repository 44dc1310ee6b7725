#pragma once

#include "octree/core/bytes.h"
#include "octree/platform/socket_view.h"

#include <optional>
#include <stop_token>

namespace cairn {

/// Types of the messages between Cairn and a decoder process. Each decoder defines more with
/// `make_custom_message_type`.
enum class MessageType : std::uint8_t {
    read_request,   ///< The decoder requests a `ByteRange` of the file.
    read_response,  ///< The requested bytes.
    failure,        ///< A diagnostic, after which the decoder exits.
    first_custom,
};

constexpr MessageType make_custom_message_type(int index) {
    return static_cast<MessageType>(static_cast<int>(MessageType::first_custom) + index);
}

/// The exit status of a decoder process that could not decode its input.
inline constexpr int decoder_failure_status = 1;

struct Message {
    MessageType type = MessageType::failure;
    Bytes payload;
};

template <typename T>
std::span<const std::byte> as_byte_span(const T& value) {
    return std::as_bytes(std::span(&value, 1));
}

/// Convert between the diagnostic of an `Error` and the payload of `MessageType::failure`: one byte for the code,
/// followed by the message.
Bytes encode_failure_payload(const Diagnostic& diagnostic);
Diagnostic decode_failure_payload(const Bytes& payload);

/// Returns false if the peer has disconnected.
bool send_message(SocketView socket, MessageType type, std::span<const std::byte> payload);

/// Returns nullopt if the peer has disconnected. Throws `OperationCancelled` if a stop is requested on `stop_token`.
std::optional<Message> receive_message(SocketView socket, const std::stop_token& stop_token);

}  // namespace cairn
