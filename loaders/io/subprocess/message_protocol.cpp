#include "loaders/io/subprocess/message_protocol.h"

#include "octree/core/task_context.h"

namespace cairn {
namespace {

struct MessageHeader {
    std::uint32_t type = 0;
    std::uint32_t payload_size = 0;
};

}  // namespace

Bytes encode_failure_payload(const Diagnostic& diagnostic) {
    return Bytes::adopt(static_cast<char>(diagnostic.code) + diagnostic.to_string());
}

Diagnostic decode_failure_payload(const Bytes& payload) {
    // A corrupt file may have corrupted the decoder's memory, so accept only the codes of an `Error`.
    const auto code = payload.at<DiagnosticCode>(0);
    const bool is_error_code = code > DiagnosticCode::none && code < DiagnosticCode::server_unavailable;
    return {is_error_code ? code : DiagnosticCode::corrupt_data, std::string(payload.as_text().substr(1))};
}

bool send_message(SocketView socket, MessageType type, std::span<const std::byte> payload) {
    const MessageHeader header{static_cast<std::uint32_t>(type), static_cast<std::uint32_t>(payload.size())};
    return socket.send_all(as_byte_span(header), payload);
}

std::optional<Message> receive_message(SocketView socket, const std::stop_token& stop_token) {
    const std::stop_callback shutdown_on_stop(stop_token, [socket] { socket.shut_down(); });
    MessageHeader header;
    bool is_complete = socket.receive_all(std::as_writable_bytes(std::span(&header, 1)));
    if (is_complete && header.payload_size > max_payload_bytes) {
        throw_error(DiagnosticCode::corrupt_data, "invalid decoder message: payload_size is {} (maximum {})",
                    header.payload_size, max_payload_bytes);
    }
    Bytes payload = Bytes::allocate(is_complete ? header.payload_size : 0, [&](std::span<std::byte> output) {
        is_complete = is_complete && socket.receive_all(output);
    });
    if (stop_token.stop_requested()) throw_cancelled();
    if (!is_complete) return std::nullopt;
    return Message{static_cast<MessageType>(header.type), std::move(payload)};
}

}  // namespace cairn
