#pragma once

#include "octree/voxels/sparse_tree.h"
#include "octree/voxels/voxel_faces.h"

namespace cairn {

/// A dense copy of one leaf-sized region plus a one-voxel halo. Every neighbor is at a constant offset, regardless of
/// the node that stores it.
template <typename Tree>
class Stencil {
    using Value = Tree::Value;
    using Shape = Tree::Leaf::Shape;
    static constexpr Coord size = Shape::size + 2;

public:
    /// The neighbors of one voxel: `neighborhood(1, 0, 0)` is the neighbor in +x. Each offset is in [-1, 1].
    struct Neighborhood {
        const Value* center;

        const Value& operator()(int x, int y, int z) const { return center[x + size.x * (y + size.y * z)]; }
        const Value& operator()(const Coord& step) const { return (*this)(step.x, step.y, step.z); }
    };

    /// Inactive voxels read as `background`.
    Stencil(const Tree& tree, const Value& background) : reader_(tree.make_reader()), background_(background) {}

    /// `origin` must be leaf-aligned, but the leaf need not exist. If `includes_diagonals` is false, only face
    /// neighbors are valid.
    void load_leaf(const Coord& origin, bool includes_diagonals = true) {
        values_.fill(background_);
        VoxelBox{Coord(-1), Coord(1)}.for_each([&](const Coord& direction) {
            if (includes_diagonals ||
                direction.x * direction.x + direction.y * direction.y + direction.z * direction.z <= 1)
                copy_region(origin, direction);
        });
    }

    Neighborhood get_neighborhood(unsigned slot) const {
        return {&values_[get_linear_index(Shape::get_slot_coord(slot))]};
    }

private:
    static std::size_t get_linear_index(const Coord& cell) {
        const int index = cell.x + 1 + size.x * (cell.y + 1 + size.y * (cell.z + 1));
        return static_cast<std::size_t>(index);
    }

    void copy_region(const Coord& origin, const Coord& direction) {
        const Coord offset = direction * Shape::size;
        const auto cell = reader_.get_cell(get_adjacent_leaf_origin<Shape>(origin, direction));
        const VoxelBox region = VoxelBox::from_origin_and_size(offset, Shape::size).intersect({Coord(-1), Shape::size});
        if (cell.tile != nullptr)
            region.for_each([&](const Coord& coord) { values_[get_linear_index(coord)] = *cell.tile; });
        if (cell.leaf == nullptr) return;
        const auto copy_voxel = [&](unsigned slot, const Value& value) {
            values_[get_linear_index(Shape::get_slot_coord(slot) + offset)] = value;
        };
        if (direction == Coord(0)) return cell.leaf->for_each(copy_voxel);
        typename Tree::Mask halo_mask = cell.leaf->get_active_mask();
        for (unsigned face = 0; face < 6; ++face) {
            if (get_face_normal(face)[get_face_axis(face)] == -direction[get_face_axis(face)])
                halo_mask = halo_mask & boundary_masks<Shape>[face];
        }
        halo_mask.for_each([&](unsigned slot) { copy_voxel(slot, *cell.leaf->find(slot)); });
    }

    Tree::Reader reader_;
    Value background_;
    std::array<Value, std::size_t{size.x} * size.y * size.z> values_{};
};

}  // namespace cairn
