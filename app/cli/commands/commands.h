#pragma once

#include "app/cli/options.h"

namespace cairn {

class FileSystem;

/// The functions that the GUI supplies, so that the CLI does not depend on it.
struct WindowEntryPoints {
    /// Returns the settings stored by earlier sessions.
    Settings (*load_settings)() = nullptr;
    /// Blocks until the window closes. Returns the frame times in milliseconds if `Options::prints_json` is set.
    std::vector<double> (*run)(const Options&, FileSystem&) = nullptr;
};

ExitStatus run_window_command(const Options& options, FileSystem& file_system, const WindowEntryPoints& window);
ExitStatus run_render(const Options& options, FileSystem& file_system);
ExitStatus run_info(const Options& options, FileSystem& file_system);
ExitStatus run_convert(const Options& options, FileSystem& file_system);
ExitStatus run_export(const Options& options, FileSystem& file_system);
ExitStatus run_profile(const Options& options, FileSystem& file_system);
ExitStatus run_measure(const Options& options, FileSystem& file_system);
ExitStatus run_cache(const Options& options, FileSystem& file_system);
ExitStatus run_bench(const Options& options, FileSystem& file_system);

}  // namespace cairn
