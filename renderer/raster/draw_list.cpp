#include "renderer/raster/draw_list.h"

namespace cairn {

DrawList make_draw_list(SizedPoints sized_points, PointColorizer& colorizer, const View& view,
                        const PointSize& point_size) {
    DrawList list{view,
                  point_size,
                  {},
                  {},
                  std::make_shared<const std::vector<PointRange>>(std::move(sized_points.ranges)),
                  sized_points.point_count};
    list.items.reserve(sized_points.blocks.size());
    std::vector<ColorBufferPtr> colors = colorizer.colorize_blocks(sized_points.blocks);
    for (std::size_t i = 0; i < colors.size(); ++i) {
        SizedBlock& block = sized_points.blocks[i];
        const std::span ranges = std::span(*list.all_ranges).subspan(block.first_range, block.range_count);
        if (ranges.empty() && block.block->is_voxel_block()) continue;
        (block.quads != nullptr ? list.quads : list.items)
            .push_back({std::move(block.block), std::move(colors[i]), ranges, block.quads, block.tree, block.style,
                        block.node, std::move(block.shapes),
                        block.node != nullptr ? block.tree->get_rotation() : glm::dmat3(1)});
    }
    return list;
}

}  // namespace cairn
