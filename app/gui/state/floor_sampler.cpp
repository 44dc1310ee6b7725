#include "app/gui/state/floor_sampler.h"

#include "app/engine/scene/load_loop.h"

#include <algorithm>
#include <cmath>

namespace cairn {
namespace {

void append_column_points(const DrawItem& item, const FloorColumn& column, std::vector<glm::dvec3>& points) {
    const PointBlock& block = *item.block;
    const glm::dmat3 tree_to_level = glm::transpose(column.level_axes) * item.tree->get_rotation();
    const glm::dvec3 center = column.center * column.level_axes;
    const auto to_level_space = [&](const glm::dvec3& cell) { return tree_to_level * block.grid.to_world(cell); };
    const auto is_in_column = [&](const glm::dvec3& point, double margin) {
        return std::max(std::abs(point.x - center.x), std::abs(point.y - center.y)) <= column.half_width + margin;
    };
    for (const PointRange& range : item.ranges) {
        for (std::uint32_t first = range.first, last = 0; first < range.last; first = last) {
            last = std::min(range.last, (first / points_per_chunk + 1) * points_per_chunk);
            const ChunkBounds& bounds = block.chunk_bounds[first / points_per_chunk];
            const glm::dvec3 min_corner = to_level_space(bounds.min);
            const glm::dvec3 max_corner = to_level_space(bounds.max);
            if (!is_in_column((min_corner + max_corner) / 2.0, glm::distance(min_corner, max_corner) / 2)) continue;
            for (std::uint32_t index = first; index < last; ++index) {
                if (const glm::dvec3 point = to_level_space(block.get_cell(index)); is_in_column(point, 0))
                    points.push_back(point);
            }
        }
    }
}

}  // namespace

RenderRequest make_floor_request(RenderRequest view_request, const FloorColumn& column) {
    constexpr int size_pixels = 32;
    constexpr double point_budget = 500'000;
    view_request.camera = {column.center, column.half_width, *Orientation::from_name("top"), column.level_axes};
    view_request.size = glm::ivec2(size_pixels);
    view_request.pixel_scale = 1;
    view_request.settings.is_orthographic = true;
    view_request.settings.fov_degrees = 90;
    view_request.settings.is_size_adaptive = false;
    view_request.settings.is_budget_automatic = false;
    view_request.settings.point_budget = point_budget;
    return view_request;
}

std::vector<glm::dvec3> FloorSampler::collect_points(Scene& scene, const RenderRequest& view_request,
                                                     const FloorColumn& column) {
    const RenderRequest request = make_floor_request(view_request, column);
    const Frame frame = frame_builder_.build_frame(request, scene, select_scene_nodes(request, scene));
    std::vector<glm::dvec3> points;
    for (const DrawList* list : {&frame.opaque, &frame.translucent}) {
        for (const std::vector<DrawItem>* items : {&list->items, &list->quads}) {
            for (const DrawItem& item : *items) append_column_points(item, column, points);
        }
    }
    return points;
}

}  // namespace cairn
