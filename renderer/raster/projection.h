#pragma once

#include "renderer/raster/draw_list.h"

#include <glm/vec4.hpp>

#include <optional>

namespace cairn {

// The rules that make all rasterizers produce the same image. A pixel here is one sample of the final image.
// - A point has a size of ceil(width * pixels_per_width * scale) pixels, clamped to [`min_size`, `max_size`], or for a
// dot to `max_dot_size`, where scale is 1 / depth in perspective and 1 otherwise.
// - Its square has the bottom-left pixel floor(projected * scale + center - size / 2).
// - A square point covers that square. A round point up to `max_flat_size` covers it without the pixels that are fewer
// than (size - 1) / 3 steps from a corner. Both have a constant depth.
// - A larger round point is a disk in the plane of its normal, or facing the camera if it has none. It writes the depth
// of that plane, but is tested as a cone that recedes from its center, so that neighbors meet halfway.
// - The minimum tested depth, excluding `ignored_depth_bits`, is kept. Ties go to the first point in the draw list.
// - The ignored bits of the written depth hold the size of the point minus 1, as far as it fits, or `dot_size_code`.
// - A quad covers the pixels whose centers it contains. Depth and shade are interpolated across its two triangles.
// - With blending, a pixel that displays a point gets the weighted mean of all points that cover it and lie within
// `blend_depth_widths` times their own drawn width behind the nearest point (Botsch et al. 2005).

inline constexpr int ignored_depth_bits = 6;
inline constexpr int ignored_depth_mask = (1 << ignored_depth_bits) - 1;
inline constexpr int dot_size_code = ignored_depth_mask;
inline constexpr float blend_depth_widths = 3;

/// Weights are integers from 1 to `blend_weight_scale` + 1, so that sums do not depend on the order of addition.
inline constexpr float blend_weight_scale = 63;

/// In pixels. Larger sizes would overflow the rasterizers' packed fields.
inline constexpr float max_splat_size = 8192;

/// The largest value of `PointSizing::max_flat_size` for round points.
inline constexpr int max_octagon_size = 8;

/// A disk seen at a more grazing angle is drawn with this slope, so that noise in its normal opens no gaps.
inline constexpr float max_disk_slope = 2.5F;

/// The depth by which a disk's cone recedes, per unit of distance from the center.
inline constexpr float cone_slope = 1.5F;

/// The depth of a background pixel.
inline constexpr float empty_depth = 0x1p127F;

/// A rectangle in view pixels. May extend beyond the view.
struct Region {
    glm::ivec2 origin{0};
    glm::ivec2 size{0};
};

/// The layout must match `Sizing` in splat.glsl, and be six floats.
struct PointSizing {
    float pixels_per_width = 0;
    float min_size = 1;
    float max_size = 1;
    float max_dot_size = 1;
    float max_flat_size = max_splat_size;  ///< Points are round if and only if this is below `max_splat_size`.
    float snap_pixels = 0;                 ///< If not 0, the corner of the square is moved to a multiple of this.

    bool is_round() const { return max_flat_size < max_splat_size; }
};

/// Parameters shared by all points of one image.
struct RasterRules {
    View view;  ///< The view of the draw list, with one pixel per sample.
    bool is_orthographic = false;
    glm::vec2 center{};
    float inverse_focal_pixels = 1;
    PointSizing point_sizing;
    PointSizing voxel_sizing;  ///< Always adaptive and square, regardless of the user's point size.
    /// A power of two, and the near plane in perspective. Depths above 2^32 * `depth_unit` may compare equal.
    float depth_unit = 0;

    const PointSizing& get_sizing(const DrawItem& item) const {
        return item.block->is_voxel_block() ? voxel_sizing : point_sizing;
    }
};

/// `region` is in samples. `max_point_size` is the largest point size that the rasterizer supports, in pixels.
RasterRules make_raster_rules(const DrawList& list, const Region& region, int samples_per_axis,
                              float max_point_size = max_splat_size);

/// Maps a block's grid cells to the screen. `origin` is subtracted first, in integers. It is the block's nearest cell
/// to the camera, so float precision is highest where errors would be most visible.
struct BlockProjection {
    glm::ivec3 origin{};
    std::array<glm::vec4, 3> rows{};  ///< x and y in pixels before the perspective divide, and depth.
};

/// The depths of a point at one pixel.
struct SplatFragment {
    float tested_depth;
    float written_depth;
};

/// A point projected to the screen. shaders/splat.glsl has the same formulas.
struct Splat {
    glm::vec2 position;  ///< The center, offset by half a pixel up and to the right.
    float size;
    float depth;
    float pixel_length;  ///< The world length of a pixel at `depth`.
    bool is_dot;
    bool is_disk;
    float corner_cut;         ///< For a flat point.
    glm::vec2 slope{0};       ///< For a disk: the depth per unit of distance on screen.
    glm::vec2 elongation{0};  ///< For a disk: see `compute_squared_distance`.

    /// Returns nullopt if point `index` of `item` is hidden or behind the camera. `width` is that of its range.
    static std::optional<Splat> from_point(const DrawItem& item, std::uint32_t index, float width,
                                           const BlockProjection& projection, const RasterRules& rules);

    glm::vec2 get_corner() const { return glm::floor(position - size / 2); }

    /// Returns the squared distance in pixels, within the disk's plane, to the point that is at `offset` on screen.
    float compute_squared_distance(const glm::vec2& offset) const {
        return glm::dot(offset, offset) + std::max(glm::dot(slope, offset) * glm::dot(elongation, offset), 0.0F);
    }

    /// Returns nullopt if the point does not cover `pixel`, which must be in its square.
    std::optional<SplatFragment> get_fragment(const glm::vec2& pixel) const;
};

/// Returns a bound on the sizes of the points of `item` in the chunk with `chunk_index`, multiplied by their depths and
/// before clamping. `width` is the largest width of the ranges.
float get_max_scaled_size(const DrawItem& item, std::uint32_t chunk_index, float width, const PointSizing& sizing);

/// Returns false if no point of `item` can cover a pixel of the region of `rules`, which has `region_size`.
bool may_cover_region(const DrawItem& item, const RasterRules& rules, const glm::ivec2& region_size);

BlockProjection project_block(const DrawItem& item, const View& view);

/// Returns the projection for the packed quad corners of `item.faces`.
BlockProjection project_corners(const DrawItem& item, const View& view);

/// Returns GLSL definitions of the constants that shaders share with the `cpu` rasterizer.
std::string make_raster_defines();

}  // namespace cairn
