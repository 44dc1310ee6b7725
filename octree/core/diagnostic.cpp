#include "octree/core/diagnostic.h"

#include <fmt/core.h>

namespace cairn {

Diagnostic Diagnostic::with_source(std::string_view outer_source) const {
    if (outer_source.empty() || outer_source == source || code == DiagnosticCode::server_unavailable) return *this;
    return {code, to_string(), std::string(outer_source), severity};
}

Diagnostic Diagnostic::with_context(std::string_view context) const {
    return {code, fmt::format("{}: {}", context, message), source, severity};
}

std::string Diagnostic::to_string() const {
    return source.empty() ? message : fmt::format("{}: {}", source, message);
}

}  // namespace cairn
