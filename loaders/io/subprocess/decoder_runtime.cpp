#include "loaders/io/subprocess/decoder_runtime.h"

#include "octree/core/task_context.h"
#include "octree/platform/process_limits.h"

#include <algorithm>
#include <cstdio>

namespace cairn {

void send_parent_message(MessageType type, std::span<const std::byte> payload) {
    if (!send_message(SocketView::from_standard_input(), type, payload)) throw_cancelled();
}

Message receive_parent_message() {
    std::optional<Message> message = receive_message(SocketView::from_standard_input(), {});
    if (!message) throw_cancelled();
    return std::move(*message);
}

void ProxyInput::read_unchecked(std::uint64_t offset, std::span<std::byte> output) const {
    const bool is_in_prefix = offset + output.size() <= prefix_.size();
    if (!is_in_prefix) send_parent_message(MessageType::read_request, as_byte_span(ByteRange{offset, output.size()}));
    std::ranges::copy((is_in_prefix ? prefix_.slice_tail(offset) : receive_parent_message().payload)
                          .slice(0, output.size())
                          .as_span(),
                      output.begin());
}

int run_decoder(const std::function<void()>& decode) {
    disable_core_dumps();
    try {
        decode();
        return 0;
    } catch (const Error& error) {
        send_message(SocketView::from_standard_input(), MessageType::failure,
                     encode_failure_payload(error.get_diagnostic()).as_span());
    } catch (const std::exception&) {
        std::fputs("This decoder process is started by Cairn and cannot be run directly.\n", stderr);
    }
    return decoder_failure_status;
}

}  // namespace cairn
