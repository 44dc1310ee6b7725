#include "renderer/raster/compute/batches.h"

#include <tbb/parallel_for.h>

namespace cairn {
namespace {

constexpr std::uint32_t max_batch_points = 10'240;

/// Maximum position quantization step on screen when 10 or 20 bits per axis are read. The first limit is met where
/// hundreds of points share a pixel, which is where memory reads dominate the time.
constexpr std::array<double, 2> max_step_pixels{1.0 / 100, 1.0 / 2048};

std::uint32_t count_position_words(const PointBlock& block, int bit_count, const View& view) {
    const double min_depth = view.get_nearest_depth(block.bounds);
    const auto max_word_count = static_cast<std::uint32_t>(std::clamp((bit_count + 9) / 10, 1, 3));
    if (!view.is_orthographic && min_depth <= 0) return max_word_count;
    const glm::dvec3& cell_size = block.grid.step;
    double step_pixels =
        std::ldexp(std::max({cell_size.x, cell_size.y, cell_size.z}), bit_count) * view.get_pixels_per_unit(min_depth);
    std::uint32_t word_count = 1;
    while (word_count < max_word_count && (step_pixels /= 1024) > max_step_pixels[word_count - 1]) ++word_count;
    return word_count;
}

std::uint32_t get_index_span(const DrawItem& item) {
    return item.ranges.empty() ? 0 : item.ranges.back().last - item.ranges.front().first;
}

/// `batch.draw_order` and `batch.shape_offset` must already be set for the first point of `item`.
void fill_batches(std::span<Batch> batches, Batch batch, const DrawItem& item, const PooledBlock& pooled_block,
                  const DrawList& list, const RasterRules& rules) {
    const BlockProjection projection = project_block(item, rules.view);
    batch.rows = projection.rows;
    batch.offset = pooled_block.min_cell - projection.origin;
    batch.shift = 31 - pooled_block.bit_count;
    batch.sizing = rules.get_sizing(item);
    batch.position_word_count =
        count_position_words(*item.block, pooled_block.bit_count, rules.view.to_local(item.rotation));
    batch.word_offset = pooled_block.allocation->word_offset;
    batch.block_point_count = item.block->count;
    batch.arena_buffer = pooled_block.allocation->arena.get_buffer();
    const auto get_range_index = [&](auto range) {
        return static_cast<std::uint32_t>(std::to_address(range) - list.all_ranges->data());
    };
    const std::uint32_t points_per_batch = get_index_span(item) / static_cast<std::uint32_t>(batches.size()) + 1;
    batch.last = item.ranges.front().first;
    for (Batch& output_batch : batches) {
        batch.first = batch.last;
        batch.last = std::min(batch.first + points_per_batch, item.ranges.back().last);
        batch.first_range = get_range_index(std::ranges::upper_bound(item.ranges, batch.first, {}, &PointRange::last));
        batch.last_range = get_range_index(item.ranges.end());
        output_batch = batch;
        batch.draw_order += batch.last - batch.first;
    }
}

}  // namespace

std::vector<Batch> split_into_batches(const DrawList& list, const PointPool::ResidentBlocks& resident_blocks,
                                      std::span<const std::uint32_t> shape_offsets, const RasterRules& rules,
                                      const glm::ivec2& region_size) {
    // For each item, the index of its first batch and the draw order of its first point.
    std::vector<std::pair<std::size_t, std::uint32_t>> item_offsets{{0, 0}};
    for (std::size_t i = 0; i < list.items.size(); ++i) {
        const auto [batch_index, draw_order] = item_offsets.back();
        const std::uint32_t point_count = resident_blocks.blocks[i] != nullptr &&
                                                  draw_order < ~0U - PointBlock::max_point_count &&
                                                  may_cover_region(list.items[i], rules, region_size)
                                              ? get_index_span(list.items[i])
                                              : 0;
        item_offsets.emplace_back(batch_index + (point_count + max_batch_points - 1) / max_batch_points,
                                  draw_order + point_count);
    }
    std::vector<Batch> batches(item_offsets.back().first);
    tbb::parallel_for(std::size_t{0}, list.items.size(), [&](std::size_t i) {
        const std::span item_batches =
            std::span(batches).subspan(item_offsets[i].first, item_offsets[i + 1].first - item_offsets[i].first);
        Batch first_batch;
        first_batch.draw_order = item_offsets[i].second;
        first_batch.shape_offset = shape_offsets[i];
        if (!item_batches.empty())
            fill_batches(item_batches, first_batch, list.items[i], *resident_blocks.blocks[i], list, rules);
    });
    return batches;
}

}  // namespace cairn
