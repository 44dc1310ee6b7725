#pragma once

#include "app/engine/scene/render_request.h"
#include "app/engine/scene/scene.h"

namespace cairn {

/// A simulated tool or panel interaction that `cairn bench` applies in each frame.
struct BenchChange {
    std::string_view name;
    /// `fraction` oscillates between 0 and 1 to simulate a drag.
    void (*apply)(Settings& settings, const Scene& scene, double fraction);
};

std::span<const BenchChange> get_bench_changes();

}  // namespace cairn
