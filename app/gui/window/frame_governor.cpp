#include "app/gui/window/frame_governor.h"

#include <algorithm>

namespace cairn {
namespace {

constexpr double min_budget = 1e5;

/// A single slow frame is usually caused by an upload or another process, not by the budget.
constexpr int max_slow_frame_count = 2;

}  // namespace

double FrameGovernor::compute_next_budget(double budget, const FrameCost& cost, double target_ms, double max_budget) {
    const double available_ms = std::max(target_ms - cost.shading_ms, target_ms / 2);
    const double headroom = available_ms / std::max(cost.rasterize_ms, 0.01);
    const auto point_count = static_cast<double>(cost.point_count);

    slow_frame_count_ = headroom < 0.9 && cost.has_camera_moved ? slow_frame_count_ + 1 : 0;
    if (slow_frame_count_ > max_slow_frame_count) {
        slow_frame_count_ = 0;
        budget = std::min(budget, point_count) * std::max(headroom, 0.25);
    } else if (headroom > 1.4 && cost.is_budget_limited && point_count > 0.7 * budget) {
        budget *= std::min(headroom * 0.85, 2.0);
    }
    return std::clamp(budget, min_budget, max_budget);
}

}  // namespace cairn
