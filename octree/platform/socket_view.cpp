#include "octree/platform/socket_view.h"

#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

namespace cairn {
namespace {

iovec to_iovec(std::span<const std::byte> bytes) {
    return {const_cast<std::byte*>(bytes.data()), bytes.size()};  // NOLINT(*-const-cast): read-only use.
}

}  // namespace

SocketView SocketView::from_standard_input() {
    return SocketView(STDIN_FILENO);
}

bool SocketView::send_all(std::span<const std::byte> header, std::span<const std::byte> payload) const {
    while (header.size() + payload.size() > 0) {
        std::array buffers{to_iovec(header), to_iovec(payload)};
        msghdr message{};
        message.msg_iov = buffers.data();
        message.msg_iovlen = buffers.size();
        const ssize_t sent_bytes = TEMP_FAILURE_RETRY(sendmsg(file_descriptor_, &message, MSG_NOSIGNAL));
        if (sent_bytes <= 0) return false;
        const std::size_t sent_header_bytes = std::min(static_cast<std::size_t>(sent_bytes), header.size());
        header = header.subspan(sent_header_bytes);
        payload = payload.subspan(static_cast<std::size_t>(sent_bytes) - sent_header_bytes);
    }
    return true;
}

bool SocketView::receive_all(std::span<std::byte> output) const {
    while (!output.empty()) {
        const ssize_t received_bytes =
            TEMP_FAILURE_RETRY(recv(file_descriptor_, output.data(), output.size(), MSG_WAITALL));
        if (received_bytes <= 0) return false;
        output = output.subspan(static_cast<std::size_t>(received_bytes));
    }
    return true;
}

void SocketView::shut_down() const {
    shutdown(file_descriptor_, SHUT_RDWR);
}

}  // namespace cairn
