#include "octree/draw/point_filter_cache.h"

#include "octree/points/column_kernels.h"

#include <tbb/parallel_for_each.h>

#include <numeric>

namespace cairn {
namespace {

std::uint32_t count_set_flags(std::span<const std::uint8_t> pass_flags) {
    return std::accumulate(pass_flags.begin(), pass_flags.end(), 0U);
}

}  // namespace

PointFilterCache::FilteredBlock PointFilterCache::filter_block(const PointBlockPtr& block,
                                                               const PointFilter& point_filter) {
    if (point_filter.passes_all_within(block->bounds)) return {point_filter, block};
    std::vector<std::uint8_t> pass_flags = point_filter.compute_pass_flags(*block);
    std::vector<std::uint32_t> prefix_counts{0};
    for (std::uint32_t first_index = 0; first_index < block->count; first_index += points_per_chunk) {
        prefix_counts.push_back(
            prefix_counts.back() +
            count_set_flags(
                std::span(pass_flags).subspan(first_index, std::min(points_per_chunk, block->count - first_index))));
    }
    if (prefix_counts.back() == block->count) return {point_filter, block};
    return {point_filter,
            std::make_shared<const PointBlock>(copy_flagged_points(*block, pass_flags, prefix_counts.back())),
            std::move(pass_flags), std::move(prefix_counts)};
}

std::uint32_t PointFilterCache::FilteredBlock::count_passing_points(std::uint32_t end_index) const {
    return chunk_prefix_counts[end_index / points_per_chunk] +
           count_set_flags(std::span(pass_flags).first(end_index).last(end_index % points_per_chunk));
}

const BlockShapesPtr& PointFilterCache::FilteredBlock::filter_shapes(const BlockShapesPtr& shapes) {
    if (std::exchange(input_shapes, shapes) != shapes) {
        std::vector<PointShape> output(block->count + PointBlock::padding);
        copy_flagged_values(shapes->shapes.data(), pass_flags, output.data());
        output.resize(block->count);
        passing_shapes = std::make_shared<const BlockShapes>(std::move(output));
    }
    return passing_shapes;
}

void PointFilterCache::apply(SizedPoints& draw_list) {
    std::map<PointBlockPtr, FilteredBlock> previous_blocks = std::exchange(filtered_blocks_, {});
    std::vector<std::pair<const SizedBlock*, FilteredBlock*>> stale_entries;
    for (const SizedBlock& sized_block : draw_list.blocks) {
        if (sized_block.style->filter == PointFilter{}) continue;
        FilteredBlock& filtered_block = filtered_blocks_[sized_block.block] =
            std::move(previous_blocks[sized_block.block]);
        if (!filtered_block.block || filtered_block.point_filter != sized_block.style->filter)
            stale_entries.emplace_back(&sized_block, &filtered_block);
    }
    tbb::parallel_for_each(stale_entries, [](const auto& entry) {
        *entry.second = filter_block(entry.first->block, entry.first->style->filter);
    });

    for (SizedBlock& sized_block : draw_list.blocks) {
        const auto entry_it = filtered_blocks_.find(sized_block.block);
        if (entry_it == filtered_blocks_.end() || entry_it->second.block == sized_block.block) continue;
        FilteredBlock& filtered_block = entry_it->second;
        const std::span ranges =
            std::span(draw_list.ranges).subspan(sized_block.first_range, std::exchange(sized_block.range_count, 0));
        for (const PointRange range : ranges) {
            const PointRange filtered_range{filtered_block.count_passing_points(range.first),
                                            filtered_block.count_passing_points(range.last), range.width};
            if (filtered_range.first != filtered_range.last) ranges[sized_block.range_count++] = filtered_range;
        }
        draw_list.point_count -= sized_block.block->count - filtered_block.block->count;
        sized_block.block = filtered_block.block;
        if (sized_block.shapes) sized_block.shapes = filtered_block.filter_shapes(sized_block.shapes);
    }
    std::erase_if(draw_list.blocks, [](const SizedBlock& sized_block) { return sized_block.block->count == 0; });
}

}  // namespace cairn
