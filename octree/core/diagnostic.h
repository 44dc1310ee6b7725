#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace cairn {

/// What went wrong. Code that reacts to a failure tests this, never the message. Cache files store the numbers.
enum class DiagnosticCode : std::uint8_t {
    none,                ///< Nothing went wrong; for `Severity::info`.
    corrupt_data,        ///< The input is truncated or violates its format.
    unsupported,         ///< The input is valid, but Cairn does not read or write this format or feature.
    limit_exceeded,      ///< The input exceeds a limit in docs/limits.md.
    incompatible,        ///< Sources cannot be combined, or the data does not fit the operation.
    invalid_argument,    ///< An option, a setting or an output path is invalid.
    ambiguous_columns,   ///< The columns of a text file must be named by the user.
    usage,               ///< The command line is invalid.
    out_of_memory,       ///< An allocation failed.
    graphics,            ///< OpenGL is missing, or the driver failed.
    internal,            ///< An exception that Cairn does not classify.
    unavailable,         ///< The operating system, the installation or a server refused. A retry may succeed.
    not_found,           ///< The file does not exist, or the server does not disclose whether it exists.
    server_unavailable,  ///< A server does not respond, or reports a temporary failure.
    corrupt_cache,       ///< A corrupt cache entry was deleted. A retry rebuilds it.
    cancelled,           ///< The user cancelled the operation.
};

enum class Severity : std::uint8_t {
    info,
    warning,  ///< The result is complete, but was obtained differently than requested.
    error,    ///< The result is missing or incomplete.
};

/// An error, a warning or a status message for the user.
struct Diagnostic {
    DiagnosticCode code = DiagnosticCode::none;
    std::string message;
    std::string source{};  ///< The file, URL or option that it concerns, without credentials. May be empty.
    Severity severity = Severity::error;

    /// Returns a copy that concerns `outer_source`. An existing source becomes a prefix of the message. A server
    /// failure keeps its source, which is the URL that failed.
    Diagnostic with_source(std::string_view outer_source) const;

    /// Returns a copy whose message starts with "`context`: ", such as the operation or the record that failed.
    Diagnostic with_context(std::string_view context) const;

    /// Returns "source: message", or only the message if there is no source.
    std::string to_string() const;

    auto operator<=>(const Diagnostic&) const = default;
};

using Diagnostics = std::vector<Diagnostic>;

}  // namespace cairn
