#include "octree/core/stopwatch.h"
#include "support/virtual_display.h"
#include "writers/tree_writers.h"

#include <benchmark/benchmark.h>

#include <cstdlib>

namespace cairn::test {
namespace {

/// Measures the time from process start until points appear on the X display. CAIRN_BENCH_SOURCE overrides the data
/// source.
void measure_launch_to_first_points(benchmark::State& state) {
    const TemporaryDirectory temporary_directory;
    const char* source_override = secure_getenv("CAIRN_BENCH_SOURCE");
    const std::string source = source_override != nullptr ? source_override
                                                          : write_potree2(ReferenceOctree(make_hills({}, 500'000), 128),
                                                                          temporary_directory.get_path());
    const VirtualDisplay display;
    const auto has_visible_points = [&] {
        // Neither the panels nor the empty viewport have a green value above 60.
        return display.capture_screen().crop({500, 300}, {300, 200}).compute_fraction([](const Pixel& pixel) {
            return pixel.g > 60;
        }) > 0.005;
    };
    while (state.KeepRunning()) {
        wait_until([&] { return !has_visible_points(); });
        const Stopwatch stopwatch;
        const auto process = display.start_process({get_program_path(), source});
        if (!wait_until(has_visible_points)) state.SkipWithError("timeout before the first points were drawn");
        state.SetIterationTime(stopwatch.get_elapsed_ms() / 1000);
    }
}

BENCHMARK(measure_launch_to_first_points)->UseManualTime()->Iterations(5)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace cairn::test
