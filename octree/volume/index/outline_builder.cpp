#include "octree/volume/index/outline_builder.h"

#include <numeric>

namespace cairn {

Coord OutlineBuilder::SupportPoint::get_farthest_corner(const VoxelBox& box) const {
    return glm::mix(box.min, box.max + 1, glm::greaterThan(direction, glm::i64vec3(0)));
}

void OutlineBuilder::SupportPoint::add_candidate(const Coord& point) {
    // Ties are broken by position, so that the result is independent of the call order.
    if (std::tuple(project_point(point), point.x, point.y, point.z) <=
        std::tuple(max_projection, corner.x, corner.y, corner.z))
        return;
    max_projection = project_point(point);
    corner = point;
}

OutlineBuilder::OutlineBuilder() {
    VoxelBox{Coord(-2), Coord(2)}.for_each([&](const Coord& direction) {
        if (std::gcd(std::gcd(direction.x, direction.y), direction.z) == 1) support_points_.push_back({direction});
    });
}

template <typename Tree>
void OutlineBuilder::add(const Tree& tree, const VoxelBox& core) {
    using Leaf = Tree::Leaf;
    std::vector<std::pair<Coord, const Leaf*>> leaves;
    const auto on_tile = [&](const VoxelBox& tile, Voxel) {
        for (SupportPoint& support : support_points_)
            support.add_candidate(support.get_farthest_corner(tile.intersect(core)));
    };
    tree.visit(core, on_tile, [&](const Coord& origin, const Leaf& leaf) { leaves.emplace_back(origin, &leaf); });
    for (SupportPoint& support : support_points_) {
        const std::int64_t leaf_projection =
            support.project_point(support.get_farthest_corner(VoxelBox::from_origin_and_size(Coord(0), Leaf::span)));
        const Coord corner_offset = support.get_farthest_corner({Coord(0), Coord(0)});
        const auto search_leaf = [&](const std::pair<Coord, const Leaf*>& leaf) {
            if (support.project_point(leaf.first) + leaf_projection <= support.max_projection) return;
            leaf.second->get_active_mask().for_each([&](unsigned slot) {
                support.add_candidate(leaf.first + Leaf::Shape::get_slot_coord(slot) + corner_offset);
            });
        };
        // Searching the farthest leaf first culls nearly all other leaves.
        const auto farthest_leaf =
            std::ranges::max_element(leaves, {}, [&](const auto& entry) { return support.project_point(entry.first); });
        if (farthest_leaf != leaves.end()) search_leaf(*farthest_leaf);
        std::ranges::for_each(leaves, search_leaf);
    }
}

void OutlineBuilder::add(const VoxelChunk& chunk) {
    std::visit([&](const auto& tree) { this->add(tree, chunk.core); }, chunk.voxels);
}

void OutlineBuilder::add(std::span<const Coord> corners) {
    for (SupportPoint& support : support_points_) {
        for (const Coord& corner : corners) support.add_candidate(corner);
    }
}

std::vector<Coord> OutlineBuilder::get_corners() const {
    std::vector<Coord> corners;
    for (const SupportPoint& support : support_points_) {
        if (support.max_projection != SupportPoint{}.max_projection && std::ranges::count(corners, support.corner) == 0)
            corners.push_back(support.corner);
    }
    return corners;
}

}  // namespace cairn
