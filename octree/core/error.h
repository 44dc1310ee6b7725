#pragma once

#include "octree/core/diagnostic.h"

#include <fmt/core.h>

#include <exception>
#include <stdexcept>
#include <utility>

namespace cairn {

/// The base of Cairn's exceptions. The diagnostic's code determines the exception's type, so only
/// `make_exception` creates one, and an exception that is rethrown with more context keeps its type.
class Exception : public std::runtime_error {
public:
    const Diagnostic& get_diagnostic() const { return diagnostic_; }

private:
    friend std::exception_ptr make_exception(const Diagnostic& diagnostic);

    explicit Exception(const Diagnostic& diagnostic)
        : std::runtime_error(diagnostic.to_string()), diagnostic_(diagnostic) {}

    Diagnostic diagnostic_;
};

/// A failure of one part of the input. Code that reads many parts records its diagnostic and continues.
struct Error : Exception {
    using Exception::Exception;
};

/// `DiagnosticCode::unavailable`: a failure of the system, as opposed to the data.
struct UnavailableError : Error {
    using Error::Error;
};

/// `DiagnosticCode::not_found`.
struct NotFoundError : UnavailableError {
    using UnavailableError::UnavailableError;
};

/// Aborts an entire operation. Does not derive from `Error`, so handlers that skip corrupt data do not catch it.
struct OperationAborted : Exception {
    using Exception::Exception;
};

/// `DiagnosticCode::server_unavailable`.
struct ServerUnavailableError : OperationAborted {
    using OperationAborted::OperationAborted;
};

/// `DiagnosticCode::corrupt_cache`.
struct CorruptCacheError : OperationAborted {
    using OperationAborted::OperationAborted;
};

/// `DiagnosticCode::cancelled`.
struct OperationCancelled : OperationAborted {
    using OperationAborted::OperationAborted;
};

/// Returns the exception of the type that `diagnostic.code` determines.
std::exception_ptr make_exception(const Diagnostic& diagnostic);

[[noreturn]] void throw_diagnostic(const Diagnostic& diagnostic);

[[noreturn]] void throw_formatted_error(DiagnosticCode code, fmt::string_view format, fmt::format_args arguments);

template <typename... Arguments>
[[noreturn]] void throw_error(DiagnosticCode code, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    throw_formatted_error(code, format, fmt::make_format_args(arguments...));
}

/// Returns the diagnostic of any exception. Those of other libraries get the code `out_of_memory` or `internal`.
Diagnostic to_diagnostic(const std::exception& exception);

/// Returns `function()`. If that throws an `Error`, rethrows it as one that concerns `source`.
template <typename Function>
decltype(auto) call_with_source(std::string_view source, Function&& function) {
    try {
        return std::forward<Function>(function)();
    } catch (const Error& error) {
        throw_diagnostic(error.get_diagnostic().with_source(source));
    }
}

}  // namespace cairn
