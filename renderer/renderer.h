#pragma once

#include "renderer/frame.h"
#include "renderer/raster/rasterizer_factory.h"

namespace cairn {

/// Rasterizes and shades frames in the current GL context, which must stay current for the renderer's lifetime.
class Renderer {
public:
    /// `requested_name` is one of `list_rasterizer_names`. Does nothing if the name is unchanged.
    void select_rasterizer(std::string_view requested_name);
    std::string_view get_rasterizer_name() const { return active_rasterizer_.name; }
    double get_max_point_budget() const { return active_rasterizer_.rasterizer->get_max_point_budget(); }

    /// Lowers the quality of `frame` to that of a moving view: one sample per pixel and, without a GPU, a draft.
    void use_motion_quality(Frame& frame) const;

    /// Rasterizes the opaque and translucent layers. Call `march_fog` afterwards. Returns false if an interactive
    /// `frame` is incomplete and should be rasterized again.
    bool rasterize(const Frame& frame, const Region& region);

    /// Renders fog at full quality, or as a draft that takes about one frame.
    void march_fog(const Frame& frame, FogQuality quality);

    /// Shades the last rasterized region into `framebuffer`, which must be at least as large as that region.
    void shade(const Frame& frame, GLuint framebuffer);

    /// Returns a warning for each rasterizer that could not be used since the requested name last changed.
    const Diagnostics& get_diagnostics() const { return active_rasterizer_.diagnostics; }

private:
    std::string requested_name_;
    NamedRasterizer active_rasterizer_;
    GlTexture opaque_target_{raster_format};
    GlTexture translucent_target_{raster_format};
    std::unique_ptr<FogPass> fog_pass_;  ///< nullptr if the frame has no fog.

    View view_;
    Region region_;
    ShadingPass shading_pass_;
    std::unique_ptr<OutlinePass> outline_pass_;
};

}  // namespace cairn
