#include "app/cli/commands/commands.h"
#include "app/cli/output/report.h"
#include "octree/core/percentile.h"

#include <algorithm>

namespace cairn {
namespace {

void report_frame_times(const std::vector<double>& frame_ms) {
    Report report;
    report.add("frames", frame_ms.size());
    if (!frame_ms.empty()) {
        const double median_ms = compute_percentile(frame_ms, 0.5);
        report.add_duration_ms("frame_ms", median_ms);
        report.add_duration_ms("frame_ms_p99", compute_percentile(frame_ms, 0.99));
        report.add_duration_ms("frame_ms_max", compute_percentile(frame_ms, 1));
        report.add("slow_frames", static_cast<std::uint64_t>(std::ranges::count_if(
                                      frame_ms, [&](double duration_ms) { return duration_ms > 2 * median_ms; })));
    }
    report.print(true);
}

}  // namespace

ExitStatus run_window_command(const Options& options, FileSystem& file_system, const WindowEntryPoints& window) {
    const std::vector<double> frame_ms = window.run(options, file_system);
    if (options.prints_json) report_frame_times(frame_ms);
    return ExitStatus::success;
}

}  // namespace cairn
