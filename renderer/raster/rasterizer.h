#pragma once

#include "renderer/gl/objects.h"
#include "renderer/raster/projection.h"

namespace cairn {

/// One texel of a raster target. Reinterpreted as a double, it compares by `depth` first.
struct RasterPixel {
    Rgb color = 0;
    float depth = empty_depth;
};

inline constexpr GlTexture::Format raster_format{GL_RG32UI, GL_RG_INTEGER, GL_UNSIGNED_INT};

/// Writes the depth and color of the nearest point to each pixel, following the rules in projection.h. Does no shading.
class Rasterizer {
public:
    virtual ~Rasterizer() = default;

    /// Fills all of `target`, which must have `raster_format` and the size of `region`, which is in samples. Returns
    /// false if an interactive `list` is incomplete and should be drawn again.
    virtual bool draw(const DrawList& list, const Region& region, const GlTexture& target) = 0;

    /// Returns the largest practical point budget for this rasterizer.
    virtual double get_max_point_budget() const { return 1e8; }
};

std::unique_ptr<Rasterizer> make_points_rasterizer();
std::unique_ptr<Rasterizer> make_cpu_rasterizer();

/// Both throw `DiagnosticCode::unsupported` if the driver lacks a feature. The first packs the depth and point index
/// into one 64-bit atomic.
std::unique_ptr<Rasterizer> make_atomic64_compute_rasterizer();
std::unique_ptr<Rasterizer> make_two_pass_compute_rasterizer();

}  // namespace cairn
