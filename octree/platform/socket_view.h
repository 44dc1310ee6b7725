#pragma once

#include <cstddef>
#include <span>

namespace cairn {

/// A non-owning reference to a connected stream socket. All calls block.
class SocketView {
public:
    explicit SocketView(int file_descriptor) : file_descriptor_(file_descriptor) {}

    /// Returns the socket from a `ChildProcess` to its parent.
    static SocketView from_standard_input();

    /// Normally sends `header` and `payload` in one system call, so that the peer wakes only once. Returns false if the
    /// peer has disconnected.
    bool send_all(std::span<const std::byte> header, std::span<const std::byte> payload) const;

    /// Fills `output`. Returns false if the peer has disconnected.
    bool receive_all(std::span<std::byte> output) const;

    /// Disconnects, which unblocks the calls of other threads.
    void shut_down() const;

private:
    int file_descriptor_;
};

}  // namespace cairn
