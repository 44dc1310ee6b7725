#pragma once

#include "support/process.h"

namespace cairn::test {

/// The median time of several runs.
struct Timing {
    double elapsed_ms = 0;
    std::uint64_t peak_memory_bytes = 0;
    nlohmann::json report{};  ///< JSON output of the last run.
};

/// Measures `command` from start to exit. Each run starts with an empty cache and with the `-o` path removed. Throws if
/// `command` fails.
Timing time_command(const Arguments& command, int run_count = 3);
Timing time_cairn(const Arguments& arguments, int run_count = 3);

/// Returns the time of one run in milliseconds, or nullopt if `command` is not installed or fails.
std::optional<double> time_baseline(const Arguments& command);

struct Baseline {
    std::string name;
    std::optional<double> elapsed_ms;
};

/// Both functions print Markdown to stdout immediately.
void print_heading(std::string_view title);
void print_row(const std::string& label, double elapsed_ms, std::uint64_t peak_memory_bytes,
               const std::vector<Baseline>& baselines = {});

}  // namespace cairn::test
