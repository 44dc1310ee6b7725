#include "octree/draw/point_sizing.h"
#include "renderer/camera.h"
#include "support/uniform_source.h"

#include <benchmark/benchmark.h>

namespace cairn::test {
namespace {

/// A low oblique view of a tree of 87,381 nodes, with a point budget for 5,000 nodes.
struct SelectionScene {
    std::unique_ptr<Tree> tree = make_uniform_tree({.depth = 8, .points_per_side = 32});
    View view = Camera::from_eye_and_target({500, 100, 40}, {520, 300, 0}).make_view({}, {3840, 2160});

    Selection select_visible_nodes() const {
        return select_nodes(std::array{with_default_style(*tree)}, view, 5000UL * 32 * 32);
    }
};

void measure_selection(benchmark::State& state) {
    const SelectionScene scene;
    while (state.KeepRunning()) benchmark::DoNotOptimize(scene.select_visible_nodes());
    state.counters["nodes"] = static_cast<double>(scene.select_visible_nodes().nodes.size());
}

void measure_selection_and_sizing(benchmark::State& state) {
    const SelectionScene scene;
    PointSizer sizer;
    load_selected_nodes(scene.select_visible_nodes());
    sizer.compute_sizes(scene.select_visible_nodes());  // Measures the neighborhoods, which later frames reuse.
    while (state.KeepRunning()) benchmark::DoNotOptimize(sizer.compute_sizes(scene.select_visible_nodes()));
    state.counters["runs"] = static_cast<double>(sizer.compute_sizes(scene.select_visible_nodes()).ranges.size());
}

BENCHMARK(measure_selection)->Unit(benchmark::kMillisecond);
BENCHMARK(measure_selection_and_sizing)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace cairn::test
