#pragma once

#include "octree/draw/point_sizing.h"
#include "octree/select/selection.h"
#include "renderer/frame.h"

namespace cairn {

/// The inputs that all drawers share for one frame.
struct DrawOptions {
    View view;
    double fog_density = 1;
    const Palette* fog_palette = nullptr;
    bool shows_tile_boxes = false;
    SizingOptions sizing{};
};

/// What the drawers contribute to a frame, before it is colorized.
struct FrameGeometry {
    SizedPoints opaque;
    SizedPoints translucent;
    FogList fog;
    std::vector<Outline> outlines;
    std::size_t node_count = 0;
    bool has_unlit_points = false;  ///< True if blending and eye-dome lighting apply.
};

/// Converts one kind of `NodeContent` to geometry. It handles all layers at once, because they share one selection and
/// one draw order. It may cache results between frames.
class ContentDrawer {
public:
    virtual ~ContentDrawer() = default;

    /// Appends the resident nodes of `selection` that have this drawer's kind of content.
    virtual void append_geometry(const Selection& selection, const DrawOptions& options, FrameGeometry& geometry) = 0;
};

/// Returns one drawer for each kind of content, in draw order.
std::vector<std::unique_ptr<ContentDrawer>> make_content_drawers();

std::unique_ptr<ContentDrawer> make_point_drawer();
std::unique_ptr<ContentDrawer> make_voxel_drawer();

/// Returns the color of the outlines of cells at `level`.
Rgb get_level_color(int level);

}  // namespace cairn
