#include "octree/core/error.h"

#include <fmt/format.h>

namespace cairn {

std::exception_ptr make_exception(const Diagnostic& diagnostic) {
    switch (diagnostic.code) {
        case DiagnosticCode::unavailable: return std::make_exception_ptr(UnavailableError(diagnostic));
        case DiagnosticCode::not_found: return std::make_exception_ptr(NotFoundError(diagnostic));
        case DiagnosticCode::server_unavailable: return std::make_exception_ptr(ServerUnavailableError(diagnostic));
        case DiagnosticCode::corrupt_cache: return std::make_exception_ptr(CorruptCacheError(diagnostic));
        case DiagnosticCode::cancelled: return std::make_exception_ptr(OperationCancelled(diagnostic));
        default: return std::make_exception_ptr(Error(diagnostic));
    }
}

void throw_diagnostic(const Diagnostic& diagnostic) {
    std::rethrow_exception(make_exception(diagnostic));
}

void throw_formatted_error(DiagnosticCode code, fmt::string_view format, fmt::format_args arguments) {
    throw_diagnostic({code, fmt::vformat(format, arguments)});
}

Diagnostic to_diagnostic(const std::exception& exception) {
    if (const auto* cairn_exception = dynamic_cast<const Exception*>(&exception))
        return cairn_exception->get_diagnostic();
    if (dynamic_cast<const std::bad_alloc*>(&exception) != nullptr)
        return {DiagnosticCode::out_of_memory, "out of memory"};
    return {DiagnosticCode::internal, exception.what()};
}

}  // namespace cairn
