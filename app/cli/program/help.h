#pragma once

#include <span>
#include <string>
#include <vector>

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace cairn {

/// Adds `--help`, which lists grouped options by name only, and `--help-all` to `command`.
void add_help(CLI::App& command, const char* examples);

/// Returns the short and long names of `option`, with their leading dashes.
std::vector<std::string> get_flags(const CLI::Option& option);

/// Call after parsing, even if parsing failed. Throws a usage error for an unknown flag or command, suggesting the
/// closest match.
void reject_unknown_arguments(const CLI::App& program, std::span<const std::string> sources);

}  // namespace cairn
