#pragma once

#include "loaders/io/codec/json.h"
#include "octree/core/diagnostic.h"

namespace cairn {

// The form in which cache entries store diagnostics. Output for users has `Diagnostic::to_string` instead.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Diagnostic, code, message, source, severity)

}  // namespace cairn
