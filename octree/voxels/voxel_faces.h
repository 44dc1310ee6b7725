#pragma once

#include "octree/voxels/bit_mask.h"
#include "octree/voxels/coord.h"

namespace cairn {

// The six faces of a voxel or leaf are indexed in the order -x, +x, -y, +y, -z, +z.

constexpr int get_face_axis(unsigned face) {
    return static_cast<int>(face / 2);
}

constexpr Coord get_face_normal(unsigned face) {
    const int sign = face % 2 == 0 ? -1 : 1;
    return {face / 2 == 0 ? sign : 0, face / 2 == 1 ? sign : 0, face / 2 == 2 ? sign : 0};
}

/// For each face of a leaf, the mask of its outermost voxel layer.
template <typename Shape>
inline constexpr auto boundary_masks = [] {
    std::array<BitMask<Shape::slot_count>, 6> masks;
    for (unsigned face = 0; face < 6; ++face) {
        masks[face] = BitMask<Shape::slot_count>::from_predicate([&](unsigned slot) {
            const Coord neighbor = Shape::get_slot_coord(slot) + get_face_normal(face);
            return Shape::get_slot_coord(Shape::get_slot(neighbor)) != neighbor;
        });
    }
    return masks;
}();

/// Returns the origin of the leaf that is `leaf_offset` leaves from `origin`. Wraps around on integer overflow.
template <typename Shape>
Coord get_adjacent_leaf_origin(const Coord& origin, const Coord& leaf_offset) {
    return glm::uvec3(origin) + glm::uvec3(leaf_offset * Shape::size);
}

}  // namespace cairn
