#include "renderer/tiled_image_renderer.h"

#include <algorithm>

namespace cairn {

GLuint OffscreenFramebuffer::resize_and_bind(const glm::ivec2& size) {
    color_texture_.resize(size);
    color_texture_.attach(framebuffer_, GL_COLOR_ATTACHMENT0);
    return framebuffer_.get_name();
}

void OffscreenFramebuffer::upload_image(const Image& image) {
    color_texture_.resize(image.size);
    const auto row_length = static_cast<std::size_t>(image.size.x);
    std::vector<std::uint32_t> bottom_up_pixels;
    bottom_up_pixels.reserve(image.pixels.size());
    for (std::size_t row_end = image.pixels.size(); row_end > 0; row_end -= row_length)
        std::copy_n(&image.pixels[row_end - row_length], row_length, std::back_inserter(bottom_up_pixels));
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, image.size.x, image.size.y, GL_RGBA, GL_UNSIGNED_BYTE,
                    bottom_up_pixels.data());
}

void OffscreenFramebuffer::copy_to(GLuint framebuffer) const {
    const glm::ivec2 size = color_texture_.get_size();
    color_texture_.attach(framebuffer_, GL_COLOR_ATTACHMENT0);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, framebuffer);
    glBlitFramebuffer(0, 0, size.x, size.y, 0, 0, size.x, size.y, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
}

TiledImageRenderer::TiledImageRenderer(Frame frame) : frame_(std::move(frame)) {
    image_.size = frame_.opaque.view.size;
    image_.pixels.reserve(static_cast<std::size_t>(image_.size.x) * static_cast<std::size_t>(image_.size.y));
}

int TiledImageRenderer::render_next_tile(Renderer& renderer, int tile_dimension, FogQuality fog_quality) {
    // Equal parts avoid a narrow last tile, which would be mostly overlap.
    const auto divide_evenly = [](int length, int max_part) {
        const int part_count = (length + max_part - 1) / max_part;
        return (length + part_count - 1) / part_count;
    };
    const glm::ivec2 top_left = next_top_left_;
    if (top_left.x == 0) row_height_ = divide_evenly(image_.size.y - top_left.y, tile_dimension);
    const int max_width = std::clamp(tile_dimension * tile_dimension / row_height_, 1, max_tile_dimension);
    const glm::ivec2 size(divide_evenly(image_.size.x - top_left.x, max_width), row_height_);
    const glm::ivec2 origin(top_left.x, image_.size.y - top_left.y - size.y);

    // Lighting samples neighboring pixels, so tiles overlap by its radius.
    const int overlap = frame_.lighting.is_enabled() ? frame_.lighting.get_max_radius(frame_.opaque.view) : 0;
    const glm::ivec2 padded_origin =
        glm::max(origin - overlap, 0) / ShadingPass::region_alignment * ShadingPass::region_alignment;
    const Region region{padded_origin, glm::min(origin + size + overlap, image_.size) - padded_origin};
    if (!renderer.rasterize(frame_, region)) return 0;
    next_top_left_.x += size.x;
    if (next_top_left_.x == image_.size.x) next_top_left_ = {0, top_left.y + size.y};
    renderer.march_fog(frame_, fog_quality);
    renderer.shade(frame_, framebuffer_.resize_and_bind(region.size));

    const glm::vec<2, std::ptrdiff_t> extent(size);
    std::vector<std::uint32_t> tile_pixels(static_cast<std::size_t>(extent.x * extent.y));
    glReadPixels(origin.x - padded_origin.x, origin.y - padded_origin.y, size.x, size.y, GL_RGBA, GL_UNSIGNED_BYTE,
                 tile_pixels.data());
    image_.pixels.resize(static_cast<std::size_t>((top_left.y + extent.y) * image_.size.x));
    for (std::ptrdiff_t row = 0; row < extent.y; ++row) {
        std::copy_n(tile_pixels.begin() + (extent.y - 1 - row) * extent.x, extent.x,
                    image_.pixels.begin() + (top_left.y + row) * image_.size.x + top_left.x);
    }
    return size.x * size.y;
}

double TiledImageRenderer::get_progress() const {
    return (next_top_left_.y + static_cast<double>(row_height_) * next_top_left_.x / image_.size.x) / image_.size.y;
}

}  // namespace cairn
