#include "renderer/raster/cpu/tile_blender.h"
#include "renderer/raster/cpu/tile_filler.h"
#include "renderer/raster/cpu/tile_splatter.h"

#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <atomic>
#include <numeric>

namespace cairn {
namespace {

/// A chunk with the range of tiles that it may overlap. `tile_end` is exclusive.
struct BinnedChunk {
    Chunk chunk;
    glm::ivec2 tile_begin{0};
    glm::ivec2 tile_end{0};
};

/// `projection` applies to the item's points, which are the quad centers for an item with faces.
void compute_tile_range(BinnedChunk& binned_chunk, const BlockProjection& projection, const RasterRules& rules,
                        const glm::ivec2& size) {
    const DrawItem& item = *binned_chunk.chunk.item;
    const ChunkBounds& bounds = item.block->chunk_bounds[binned_chunk.chunk.first / points_per_chunk];
    const float width = std::ranges::max(binned_chunk.chunk.ranges, {}, &PointRange::width).width;
    glm::vec3 half_extent = glm::vec3(bounds.max - bounds.min) * 0.5F;
    const glm::vec4 center(glm::vec3(bounds.min - projection.origin) + half_extent, 1);
    if (item.faces != nullptr)
        half_extent += glm::vec3((item.faces->is_axis_aligned ? 0.6 : 1.5) * width / item.block->grid.step);
    const auto project_extent = [&](const glm::vec4& row) { return glm::dot(glm::abs(glm::vec3(row)), half_extent); };

    const glm::vec4 divisor = rules.is_orthographic ? glm::vec4(0, 0, 0, 1) : projection.rows[2];
    const float depth = glm::dot(divisor, center);
    const float min_depth = depth - project_extent(divisor);
    if (depth + project_extent(divisor) <= 0) return;

    glm::vec2 min_pixel(0);
    glm::vec2 max_pixel(size);
    if (min_depth > depth / 64) {
        const PointSizing& sizing = rules.get_sizing(item);
        const float max_point_size = std::clamp(
            get_max_scaled_size(item, binned_chunk.chunk.first / points_per_chunk, width, sizing) / min_depth,
            std::max(sizing.min_size, sizing.max_dot_size), sizing.max_size);
        for (int axis = 0; axis < 2; ++axis) {
            // Measuring from the ray through `center` keeps the bound tight at the image edges.
            const glm::vec4& row = projection.rows[static_cast<std::size_t>(axis)];
            const float projected_center = glm::dot(row, center) / depth;
            const float screen_radius =
                project_extent(row - divisor * projected_center) / min_depth + max_point_size / 2 + 3;
            min_pixel[axis] = std::max(min_pixel[axis], rules.center[axis] + projected_center - screen_radius);
            max_pixel[axis] = std::min(max_pixel[axis], rules.center[axis] + projected_center + screen_radius);
        }
    } else if (item.faces != nullptr) {
        // The chunk crosses the eye plane, where it usually lies outside one side plane of the frustum.
        const auto is_behind = [&](const glm::vec4& plane) {
            return glm::dot(plane, center) + project_extent(plane) < 0;
        };
        for (int axis = 0; axis < 2; ++axis) {
            const glm::vec4 row = projection.rows[static_cast<std::size_t>(axis)] + divisor * rules.center[axis];
            if (is_behind(row) || is_behind(divisor * (max_pixel[axis] + 1) - row)) return;
        }
    }
    if (!(min_pixel.x < max_pixel.x && min_pixel.y < max_pixel.y)) return;
    binned_chunk.tile_begin = glm::ivec2(min_pixel) / tile_size;
    binned_chunk.tile_end = (glm::ivec2(glm::ceil(max_pixel)) + tile_size - 1) / tile_size;
}

void split_into_chunks(const DrawItem& item, const BlockProjection& projection, std::span<BinnedChunk> chunks) {
    auto first_range = item.ranges.begin();
    for (std::uint32_t first = 0; BinnedChunk& binned_chunk : chunks) {
        const std::uint32_t count = std::min(points_per_chunk, item.block->count - first);
        first_range =
            std::find_if(first_range, item.ranges.end(), [&](const PointRange& range) { return range.last > first; });
        const auto end_range = std::find_if(first_range, item.ranges.end(),
                                            [&](const PointRange& range) { return range.first >= first + count; });
        binned_chunk = {{&item, &projection, {first_range, end_range}, first, count}};
        first += points_per_chunk;
    }
}

glm::ivec2 count_tiles(const glm::ivec2& size) {
    return (size + tile_size - 1) / tile_size;
}

/// Bins chunks into screen tiles by their bounds.
class TileBins {
public:
    void bin_items(std::span<const DrawItem> items, const RasterRules& rules, const glm::ivec2& size) {
        std::vector<std::size_t> chunk_offsets{0};
        for (const DrawItem& item : items)
            chunk_offsets.push_back(chunk_offsets.back() + item.block->chunk_bounds.size());
        projections_.resize(items.size());
        chunks_.resize(chunk_offsets.back());
        tbb::parallel_for(std::size_t{0}, items.size(), [&](std::size_t i) {
            const BlockProjection center_projection = project_block(items[i], rules.view);
            projections_[i] = items[i].faces != nullptr ? project_corners(items[i], rules.view) : center_projection;
            const std::span item_chunks =
                std::span(chunks_).subspan(chunk_offsets[i], chunk_offsets[i + 1] - chunk_offsets[i]);
            split_into_chunks(items[i], projections_[i], item_chunks);
            for (BinnedChunk& binned_chunk : item_chunks) {
                if (!binned_chunk.chunk.ranges.empty())
                    compute_tile_range(binned_chunk, center_projection, rules, size);
            }
        });
        fill_bins(count_tiles(size));
    }

    std::span<const Chunk* const> operator[](int tile) const { return bins_[static_cast<std::size_t>(tile)]; }

private:
    void fill_bins(const glm::ivec2& tile_counts) {
        const glm::vec<2, std::size_t> bin_counts(tile_counts);
        bins_.resize(bin_counts.x * bin_counts.y);
        for (std::vector<const Chunk*>& bin : bins_) bin.clear();
        for (const BinnedChunk& binned_chunk : chunks_) {
            const glm::vec<2, std::size_t> begin(binned_chunk.tile_begin);
            const glm::vec<2, std::size_t> end(binned_chunk.tile_end);
            for (std::size_t y = begin.y; y < end.y; ++y) {
                for (std::size_t x = begin.x; x < end.x; ++x)
                    bins_[y * bin_counts.x + x].push_back(&binned_chunk.chunk);
            }
        }
    }

    std::vector<BlockProjection> projections_;
    std::vector<BinnedChunk> chunks_;
    std::vector<std::vector<const Chunk*>> bins_;
};

/// Each screen tile is drawn by exactly one thread, so no merging is needed.
class CpuRasterizer final : public Rasterizer {
public:
    bool draw(const DrawList& list, const Region& region, const GlTexture& target) override {
        const RasterRules rules = make_raster_rules(list, region, list.samples_per_axis);
        const glm::ivec2 tile_counts = count_tiles(region.size);
        point_bins_.bin_items(list.items, rules, region.size);
        quad_bins_.bin_items(list.quads, rules, region.size);

        const auto row_length = static_cast<std::size_t>(region.size.x);
        // Left uninitialized, so that the tiles' threads take the page faults.
        if (const std::size_t count = row_length * static_cast<std::size_t>(region.size.y); count > pixel_capacity_) {
            pixels_ = hwy::AllocateAligned<RasterPixel>(count);
            pixel_capacity_ = pixels_ ? count : 0;
            if (!pixels_) throw std::bad_alloc();
        }
        // Process the tiles with the most chunks first, to balance the load across threads.
        std::vector<int> tile_order(static_cast<std::size_t>(tile_counts.x) * static_cast<std::size_t>(tile_counts.y));
        std::iota(tile_order.begin(), tile_order.end(), 0);
        std::ranges::sort(tile_order, std::greater{},
                          [&](int tile) { return point_bins_[tile].size() + 4 * quad_bins_[tile].size(); });
        std::atomic<std::size_t> next_index = 0;
        tbb::parallel_for(std::size_t{0}, tile_order.size(), [&](std::size_t) {
            const int index = tile_order[next_index++];
            const glm::ivec2 origin = glm::ivec2(index % tile_counts.x, index / tile_counts.x) * tile_size;
            const Region tile{origin, glm::min(tile_size, region.size - origin)};
            RasterPixel* output =
                &pixels_[static_cast<std::size_t>(origin.y) * row_length + static_cast<std::size_t>(origin.x)];
            splatters_.local().draw(point_bins_[index], rules, tile, output, row_length);
            if (!quad_bins_[index].empty()) fillers_.local().draw(quad_bins_[index], rules, tile, output, row_length);
            if (list.should_blend && !point_bins_[index].empty())
                blenders_.local().blend(point_bins_[index], rules, tile, output, row_length);
        });

        target.bind();
        glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, region.size.x, region.size.y, raster_format.pixel_format,
                        raster_format.type, pixels_.get());
        return true;
    }

private:
    TileBins point_bins_;
    TileBins quad_bins_;
    hwy::AlignedFreeUniquePtr<RasterPixel[]> pixels_;  // NOLINT(*-avoid-c-arrays): Highway's own type.
    std::size_t pixel_capacity_ = 0;
    tbb::enumerable_thread_specific<TileSplatter> splatters_;
    tbb::enumerable_thread_specific<TileFiller> fillers_;
    tbb::enumerable_thread_specific<TileBlender> blenders_;
};

}  // namespace

std::unique_ptr<Rasterizer> make_cpu_rasterizer() {
    return std::make_unique<CpuRasterizer>();
}

}  // namespace cairn
