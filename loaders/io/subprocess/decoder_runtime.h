#pragma once

#include "loaders/io/file/input.h"
#include "loaders/io/subprocess/message_protocol.h"

#include <functional>

namespace cairn {

// Used in decoder processes, whose standard input is the socket to the parent process. The messaging functions throw
// `OperationCancelled` once the socket is closed.

void send_parent_message(MessageType type, std::span<const std::byte> payload);
Message receive_parent_message();

/// An input that forwards reads beyond `prefix` to the parent process.
class ProxyInput final : public Input {
public:
    explicit ProxyInput(std::uint64_t size, Bytes prefix = {}) : Input(size, ""), prefix_(std::move(prefix)) {}

private:
    void read_unchecked(std::uint64_t offset, std::span<std::byte> output) const override;

    Bytes prefix_;
};

/// Runs `decode`, reports any `Error` to the parent process, and returns the exit status.
int run_decoder(const std::function<void()>& decode);

}  // namespace cairn
