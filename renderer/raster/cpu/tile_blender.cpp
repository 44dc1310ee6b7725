#include "renderer/raster/cpu/tile_blender.h"

namespace cairn {
namespace {

std::size_t get_pixel_index(int x, int y) {
    return static_cast<std::size_t>(y) * tile_size.x + static_cast<std::size_t>(x);
}

}  // namespace

void TileBlender::blend(std::span<const Chunk* const> chunks, const RasterRules& rules, const Region& tile,
                        RasterPixel* pixels, std::size_t stride) {
    const auto for_each_pixel = [&](const auto& visit) {
        RasterPixel* row = pixels;
        for (int y = 0; y < tile.size.y; ++y, row += stride) {
            for (int x = 0; x < tile.size.x; ++x) visit(row[x], get_pixel_index(x, y));
        }
    };
    front_depths_.resize(get_pixel_index(0, tile_size.y));
    sums_.assign(front_depths_.size(), glm::vec4(0));
    for_each_pixel([&](const RasterPixel& pixel, std::size_t index) {
        front_depths_[index] = pixel.color >> 24U == 0 ? pixel.depth : -empty_depth;
    });

    for (const Chunk* chunk : chunks) {
        const PointBlock& block = *chunk->item->block;
        if (block.is_voxel_block()) continue;
        const BlockProjection projection = *chunk->projection;
        for (const PointRange& range : chunk->ranges) {
            for (std::uint32_t i = std::max(range.first, chunk->first);
                 i < std::min(range.last, chunk->first + chunk->count); ++i) {
                if (const std::optional<Splat> splat =
                        Splat::from_point(*chunk->item, i, range.width, projection, rules))
                    accumulate_splat(*splat, (*chunk->item->colors)[i], tile);
            }
        }
    }
    for_each_pixel([&](RasterPixel& pixel, std::size_t index) {
        if (const glm::vec4& sum = sums_[index]; sum.a > 0) pixel.color = pack_rgb(glm::vec3(sum) / sum.a + 0.5F);
    });
}

void TileBlender::accumulate_splat(const Splat& splat, Rgb color, const Region& tile) {
    const glm::vec2 position = splat.position - glm::vec2(tile.origin);
    const glm::vec2 corner = splat.get_corner() - glm::vec2(tile.origin);
    const glm::ivec2 first = glm::clamp(corner, glm::vec2(0), glm::vec2(tile.size));
    const glm::ivec2 end = glm::clamp(corner + splat.size, glm::vec2(0), glm::vec2(tile.size));
    const glm::vec4 contribution(unpack_rgb(color), 1);
    const float blend_depth = splat.depth - blend_depth_widths * splat.size * splat.pixel_length;
    const float inverse_radius_squared = 1 / (0.5F * splat.size * splat.size + 1);
    for (int y = first.y; y < end.y; ++y) {
        for (int x = first.x; x < end.x; ++x) {
            if (blend_depth > front_depths_[get_pixel_index(x, y)] ||
                !splat.get_fragment(glm::ivec2(x, y) + tile.origin))
                continue;
            const glm::vec2 offset = glm::vec2(x, y) + 1.0F - position;
            float falloff = std::max(1 - glm::dot(offset, offset) * inverse_radius_squared, 0.0F);
            falloff *= falloff;
            sums_[get_pixel_index(x, y)] +=
                contribution * static_cast<float>(static_cast<int>(1 + blend_weight_scale * falloff * falloff));
        }
    }
}

}  // namespace cairn
