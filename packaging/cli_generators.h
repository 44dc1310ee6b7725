#pragma once

#include <CLI/App.hpp>

#include <string>

namespace cairn {

// Both functions generate their output from the CLI declaration `program`, so it cannot become outdated.

/// Returns roff source.
std::string generate_manual_page(const CLI::App& program);

std::string generate_bash_completion(const CLI::App& program);

}  // namespace cairn
