#include "octree/points/point_shape.h"

#include "octree/points/point_block.h"

namespace cairn {

BlockShapes::BlockShapes(std::vector<PointShape> point_shapes) : shapes(std::move(point_shapes)) {
    shapes.resize((shapes.size() + PointBlock::padding - 1) / PointBlock::padding * PointBlock::padding);
    for (std::size_t first = 0; first < shapes.size(); first += points_per_chunk) {
        int max_code = 0;
        for (std::size_t i = first, end = std::min(first + points_per_chunk, shapes.size()); i < end; ++i)
            max_code = std::max(max_code, shapes[i].is_dot() ? 0 : shapes[i].get_width_code());
        max_chunk_widths.push_back(PointShape::decode_width(max_code));
    }
}

}  // namespace cairn
