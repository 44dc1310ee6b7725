#pragma once

#include "app/cli/options.h"

#include <memory>

namespace CLI {
class App;
}  // namespace CLI

namespace cairn {

class FileSystem;

struct Command {
    const char* name = nullptr;
    const char* summary = nullptr;
    ExitStatus (*run)(const Options&, FileSystem&) = nullptr;  ///< Null for the window; see `run_window_command`.
    void (*add_options)(CLI::App&, Options&) = nullptr;
    const char* examples = nullptr;
    /// If false, all layers of a project are read with the same `ReadOptions`.
    bool opens_layers_separately = false;

    bool opens_window() const { return run == nullptr; }
};

/// Declares all commands and options; the help, manual page and shell completion are generated from the result. Parsing
/// fills `options`.
std::unique_ptr<CLI::App> create_cli_parser(Options& options);

/// Call after parsing. Returns the window command if no subcommand was given.
const Command& get_selected_command(const CLI::App& program);

}  // namespace cairn
