#pragma once

#include "app/cli/commands/commands.h"

#include <span>

namespace cairn {

/// Parses and runs a command line, reports any failure, and returns the exit status. Uses `window` if `arguments` name
/// no command.
int run_command_line(std::span<char*> arguments, const WindowEntryPoints& window);

}  // namespace cairn
