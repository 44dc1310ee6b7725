#include "app/gui/state/screenshot_options.h"

#include "app/engine/scene/still_budget.h"
#include "renderer/tiled_image_renderer.h"

#include <algorithm>

namespace cairn {

RenderRequest ScreenshotOptions::make_request(const RenderRequest& live_request) const {
    const double requested_scale = width > 0 ? static_cast<double>(width) / live_request.size.x : 1;
    const double scale = std::min(
        requested_scale, static_cast<double>(max_image_dimension) / std::max(live_request.size.x, live_request.size.y));
    RenderRequest request = live_request;
    request.size = glm::max(glm::round(glm::dvec2(live_request.size) * scale), 1.0);
    request.pixel_scale *= scale;
    if (!request.settings.is_budget_automatic) request.settings.point_budget *= std::max(scale * scale, 1.0);
    request.settings.point_budget = std::max(request.settings.point_budget, get_still_budget(request));
    if (!background.empty()) request.settings.background = background;
    return request;
}

}  // namespace cairn
