#include "octree/draw/point_filter_cache.h"
#include "octree/draw/point_sizing.h"
#include "renderer/content/content_drawer.h"

namespace cairn {
namespace {

class PointDrawer final : public ContentDrawer {
public:
    void append_geometry(const Selection& selection, const DrawOptions& options, FrameGeometry& geometry) override {
        SizedPoints points = sizer_.compute_sizes(selection, options.sizing);
        filter_cache_.apply(points);
        if (points.blocks.empty()) return;
        geometry.node_count += points.blocks.size();
        geometry.has_unlit_points = true;
        geometry.opaque.append(std::move(points));
    }

private:
    PointSizer sizer_;
    PointFilterCache filter_cache_;
};

}  // namespace

std::unique_ptr<ContentDrawer> make_point_drawer() {
    return std::make_unique<PointDrawer>();
}

}  // namespace cairn
