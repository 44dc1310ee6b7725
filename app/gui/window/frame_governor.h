#pragma once

#include <cstdint>

namespace cairn {

struct FrameCost {
    std::uint64_t point_count = 0;
    double rasterize_ms = 0;  ///< Includes node selection.
    double shading_ms = 0;    ///< Independent of the point budget.
    bool is_budget_limited = false;
    bool has_camera_moved = false;
};

/// Adjusts the automatic point budget from measured frame times.
class FrameGovernor {
public:
    /// Returns the point budget for the next frame. The budget decreases only while the camera moves, so a stationary
    /// view always converges.
    double compute_next_budget(double budget, const FrameCost& cost, double target_ms, double max_budget);

private:
    int slow_frame_count_ = 0;
};

}  // namespace cairn
