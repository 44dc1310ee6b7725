#pragma once

#include "octree/core/frame_cache.h"
#include "octree/draw/voxel_cut.h"
#include "renderer/gl/program.h"
#include "renderer/raster/rasterizer.h"

namespace cairn {

struct FogList {
    /// A draft uses coarser voxels up to this size on screen, in pixels.
    static constexpr double draft_voxel_pixels = 7;

    std::vector<CutNode> octants;  ///< Sorted back to front.
    std::vector<CutNode> draft_octants;
    double density = 1;
    const Palette* palette = nullptr;
};

enum class FogQuality : std::uint8_t { draft, full };

/// Fog colors with premultiplied alpha.
struct FogImage {
    static constexpr GlTexture::Format format{GL_RGBA16F, GL_RGBA, GL_HALF_FLOAT, GL_LINEAR};

    GlTexture texture{format};
    int pixel_size = 1;  ///< Width of one texel, in output pixels.
};

/// Ray-marches the boxes that contain fog, and skips the space between them. Rays end at the first opaque surface.
class FogPass {
public:
    struct Scene {
        const FogList& fog;
        const View& view;
        const Region& region;
        const GlTexture& opaque_target;
    };

    /// The draft resolution adapts so that a draft takes about one frame, based on the previous timing. If GL is fast
    /// enough, a draft is rendered at full quality.
    void draw(const Scene& scene, FogQuality quality);

    const FogImage& get_image() const { return is_draft_ ? draft_image_ : full_image_; }

private:
    struct Upload {
        GlObject<GlKind::texture> texture;
        bool is_uploaded = false;
    };

    /// Returns the elapsed time in milliseconds.
    double march_octants(const Scene& scene);
    void march_octant(const Scene& scene, const CutNode& cut_node, const FogImage& image);
    void bind_densities(const VoxelBlockPtr& block);

    GlProgram program_{"fog.vert", "fog.frag", make_raster_defines()};
    GlVertexArray empty_vertex_array_;
    GlFramebuffer framebuffer_;
    FrameCache<Upload> uploads_;
    FogImage draft_image_;
    FogImage full_image_;
    bool is_draft_ = false;
    int next_draft_pixel_size_ = 4;  ///< 0 disables drafts.
};

}  // namespace cairn
