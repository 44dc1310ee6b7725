#pragma once

#include "loaders/io/file/input.h"
#include "loaders/io/subprocess/message_protocol.h"
#include "octree/platform/child_process.h"

#include <string>
#include <vector>

namespace cairn {

/// A child process that isolates a library which corrupt files can crash. Its executable is in the same directory as
/// Cairn's. The destructor kills the process.
class DecoderProcess {
public:
    /// `library_name` is used in error messages.
    DecoderProcess(std::string_view executable_name, std::string_view library_name, std::vector<std::string> arguments);

    void send(MessageType type, std::span<const std::byte> payload) const {
        send_message(process_.get_socket(), type, payload);
    }

    /// Waits for a decoder-specific message, serving read requests from `input` in the meantime. Throws if the process
    /// reports an error or exits, after which this object is unusable.
    Message receive(const Input& input, const std::stop_token& stop_token) const;

private:
    std::string_view library_name_;
    ChildProcess process_;
};

}  // namespace cairn
