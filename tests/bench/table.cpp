#include "bench/table.h"

#include "octree/core/percentile.h"
#include "octree/core/stopwatch.h"

#include <fmt/format.h>
#include <unistd.h>

namespace cairn::test {
namespace {

std::string format_duration(double elapsed_ms) {
    return elapsed_ms < 999.5 ? fmt::format("{:.3g} ms", elapsed_ms) : fmt::format("{:.3g} s", elapsed_ms / 1000);
}

}  // namespace

Timing time_command(const Arguments& command, int run_count) {
    Timing timing;
    std::vector<double> times_ms;
    sync();  // Pending disk writes from earlier runs would skew the timing.
    for (int run_index = 0; run_index < run_count; ++run_index) {
        if (const auto output_flag = std::ranges::find(command, "-o"); output_flag != command.end())
            std::filesystem::remove_all(output_flag[1]);
        const Stopwatch stopwatch;
        Process process(command, {"QT_QPA_PLATFORM=offscreen"});
        const ProcessResult result = process.wait();
        times_ms.push_back(stopwatch.get_elapsed_ms());
        if (result.exit_code != 0)
            throw std::runtime_error(fmt::format("{}: {}", fmt::join(command, " "), result.stderr_text));
        timing = {compute_percentile(times_ms, 0.5), result.peak_memory_bytes,
                  nlohmann::json::parse(result.stdout_text, nullptr, false)};
    }
    return timing;
}

Timing time_cairn(const Arguments& arguments, int run_count) {
    return time_command(Arguments{get_program_path()} + arguments + Arguments{"--json"}, run_count);
}

std::optional<double> time_baseline(const Arguments& command) try {
    return time_command(command, 1).elapsed_ms;
} catch (const std::exception&) {
    return std::nullopt;
}

void print_heading(std::string_view title) {
    fmt::print(
        "\n### {}\n\n| Operation | Cairn | Peak memory | Baseline (time relative to Cairn) |\n|---|---|---|---|\n",
        title);
}

void print_row(const std::string& label, double elapsed_ms, std::uint64_t peak_memory_bytes,
               const std::vector<Baseline>& baselines) {
    std::vector<std::string> baseline_cells;
    for (const Baseline& baseline : baselines) {
        if (baseline.elapsed_ms) {
            baseline_cells.push_back(fmt::format("{} {} ({:.1f}×)", baseline.name,
                                                 format_duration(*baseline.elapsed_ms),
                                                 *baseline.elapsed_ms / elapsed_ms));
        }
    }
    fmt::print("| {} | {} | {} | {} |\n", label, format_duration(elapsed_ms),
               peak_memory_bytes > 0 ? fmt::format("{} MB", peak_memory_bytes >> 20U) : "",
               fmt::join(baseline_cells, "; "));
    std::fflush(stdout);
}

}  // namespace cairn::test
