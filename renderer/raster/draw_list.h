#pragma once

#include "octree/draw/sized_points.h"
#include "octree/select/view.h"
#include "renderer/color/point_colorizer.h"

namespace cairn {

struct PointSize {
    /// nullopt selects sizes that adapt to the point density.
    std::optional<double> fixed_pixels;
    double adaptive_scale = 1;
    double pixel_scale = 1;  ///< Image pixels per logical pixel.
    bool is_round = true;
};

struct DrawItem {
    PointBlockPtr block;
    ColorBufferPtr colors;
    std::span<const PointRange> ranges;
    const Faces* faces = nullptr;  ///< Non-null for quads. `block` then holds the quad centers.
    /// Used for picking. Valid only until a tree is modified.
    const Tree* tree = nullptr;
    const TreeStyle* style = nullptr;
    const Node* node = nullptr;
    BlockShapesPtr shapes{};  ///< See `SizedBlock::shapes`.
    glm::dmat3 rotation{1};   ///< From the block's coordinates to those of the view.
};

/// The rasterizer's input for one image. Shares ownership of its blocks, so it stays valid if their trees change.
struct DrawList {
    View view;
    PointSize point_size;
    std::vector<DrawItem> items;
    std::vector<DrawItem> quads;
    std::shared_ptr<const std::vector<PointRange>> all_ranges;
    std::uint64_t point_count = 0;  ///< Includes quads.
    bool should_blend = false;      ///< Enables high-quality blending.
    int samples_per_axis = 1;       ///< The raster target has this many samples per pixel of `view`, on each axis.
    bool is_draft = false;          ///< Trades smoothness for speed, for a frame in motion.
    /// True if another frame can follow immediately, so the rasterizer may defer large uploads.
    bool is_interactive = false;
};

DrawList make_draw_list(SizedPoints sized_points, PointColorizer& colorizer, const View& view,
                        const PointSize& point_size);

}  // namespace cairn
