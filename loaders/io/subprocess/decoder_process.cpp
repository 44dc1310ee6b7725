#include "loaders/io/subprocess/decoder_process.h"

#include "octree/platform/path_operations.h"

namespace cairn {
namespace {

[[noreturn]] void throw_decoder_exit_error(std::string_view library_name, const ProcessExit& process_exit) {
    const auto [cause, status] = process_exit;
    const bool has_exited = cause == ProcessExit::Cause::exited;
    const std::string reason = fmt::format("{} {}", has_exited ? "exit status" : "signal", status);
    // Neither an external signal nor a failure to load a shared library indicates a corrupt file.
    if (cause == ProcessExit::Cause::killed || (has_exited && status != decoder_failure_status)) {
        throw_error(DiagnosticCode::unavailable, "the {} decoder process was stopped or failed to start ({})",
                    library_name, reason);
    }
    throw_error(DiagnosticCode::corrupt_data,
                "the {} decoder process {} ({}); the file is corrupt, or too large for the available memory",
                library_name, cause == ProcessExit::Cause::cpu_time_exceeded ? "timed out" : "crashed", reason);
}

}  // namespace

DecoderProcess::DecoderProcess(std::string_view executable_name, std::string_view library_name,
                               std::vector<std::string> arguments)
    : library_name_(library_name),
      process_(get_executable_path().replace_filename(executable_name), std::move(arguments)) {}

Message DecoderProcess::receive(const Input& input, const std::stop_token& stop_token) const {
    while (std::optional<Message> message = receive_message(process_.get_socket(), stop_token)) {
        if (message->type == MessageType::failure) throw_diagnostic(decode_failure_payload(message->payload));
        if (message->type != MessageType::read_request) return std::move(*message);
        send(MessageType::read_response, input.read(message->payload.at<ByteRange>(0)).as_span());
    }
    throw_decoder_exit_error(library_name_, process_.wait_for_exit());
}

}  // namespace cairn
