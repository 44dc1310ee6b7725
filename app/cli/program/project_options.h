#pragma once

#include "app/cli/options.h"

namespace cairn {

/// Returns the options filled in by `parse`. If a source is a project file, `parse` runs again with the project's
/// values as defaults. A command-line camera replaces the project's. A command-line URL replaces each layer URI that
/// equals it after credentials are redacted.
Options parse_options_with_project(const std::function<void(Options&)>& parse);

}  // namespace cairn
