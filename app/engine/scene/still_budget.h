#pragma once

#include "app/engine/scene/render_request.h"

#include <algorithm>

namespace cairn {

/// Returns the point budget for an image that has no frame rate to hold. An automatic budget has one point for each
/// sample of an anti-aliased image. The memory limit still applies.
inline double get_still_budget(const RenderRequest& request) {
    constexpr double points_per_pixel = 4;
    constexpr double min_budget = 2e6;
    if (!request.settings.is_budget_automatic) return request.settings.point_budget;
    return std::max(min_budget, points_per_pixel * request.size.x * request.size.y);
}

}  // namespace cairn
