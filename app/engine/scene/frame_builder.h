#pragma once

#include "app/engine/scene/load_loop.h"
#include "app/engine/scene/render_request.h"
#include "renderer/content/content_drawer.h"
#include "renderer/frame.h"

namespace cairn {

/// Builds frames from selections, and caches filter and color results between frames.
class FrameBuilder {
public:
    /// Builds a frame at full quality from the resident nodes of `selection`. See `SizingOptions` for the limit.
    Frame build_frame(const RenderRequest& request, const Scene& scene, const Selection& selection,
                      std::uint64_t max_measured_point_count = SizingOptions{}.max_measured_point_count);

private:
    std::vector<std::unique_ptr<ContentDrawer>> drawers_ = make_content_drawers();
    PointColorizer colorizer_;
};

}  // namespace cairn
