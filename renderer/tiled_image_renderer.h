#pragma once

#include "renderer/renderer.h"

namespace cairn {

inline constexpr int max_image_dimension = 16384;

/// 0xAABBGGRR pixels, top row first.
struct Image {
    glm::ivec2 size{0};
    std::vector<std::uint32_t> pixels;
};

/// An offscreen RGBA8 framebuffer.
class OffscreenFramebuffer {
public:
    /// Resizes the framebuffer to `size`, binds it, and returns its GL name.
    GLuint resize_and_bind(const glm::ivec2& size);
    void upload_image(const Image& image);

    /// Copies the content to the bottom left of `framebuffer`, and binds that.
    void copy_to(GLuint framebuffer) const;
    GLuint get_texture() const { return color_texture_.get_name(); }

private:
    GlTexture color_texture_{{GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE}};
    GlFramebuffer framebuffer_;
};

/// Renders a frame of any size into memory, one tile per call, so that the caller can stay responsive.
class TiledImageRenderer {
public:
    static constexpr int max_tile_dimension = 2048;

    explicit TiledImageRenderer(Frame frame);

    /// Renders at most `tile_dimension` squared pixels, and returns their count. The image does not depend on the
    /// tiling.
    /// Returns 0 if the frame is interactive and the call only uploaded some of its points.
    int render_next_tile(Renderer& renderer, int tile_dimension = max_tile_dimension,
                         FogQuality fog_quality = FogQuality::full);
    bool is_done() const { return next_top_left_.y == image_.size.y; }
    double get_progress() const;
    Image take_image() { return std::move(image_); }

private:
    Frame frame_;
    glm::ivec2 next_top_left_{0};
    int row_height_ = 0;
    OffscreenFramebuffer framebuffer_;
    Image image_;
};

}  // namespace cairn
