#pragma once

#include "octree/voxels/voxel_faces.h"

#include <utility>

namespace cairn {

/// For each face, the mask of the voxels in one leaf-sized region that are not occluded on that face.
template <typename Mask>
struct Exposure {
    std::array<Mask, 6> face_masks;

    /// Returns the voxels that are exposed on at least one face.
    Mask get_exposed_mask() const {
        return face_masks[0] | face_masks[1] | face_masks[2] | face_masks[3] | face_masks[4] | face_masks[5];
    }
};

/// Each bit of the result is the bit of the voxel's neighbor across `Face`, taken from `leaf_mask`, or from
/// `adjacent_mask` at the leaf boundary.
template <typename Shape, unsigned Face>
BitMask<Shape::slot_count> compute_neighbor_mask(const BitMask<Shape::slot_count>& leaf_mask,
                                                 const BitMask<Shape::slot_count>& adjacent_mask) {
    constexpr Coord step = get_face_normal(Face);
    constexpr int bit_offset = step.x + Shape::size.x * (step.y + Shape::size.y * step.z);
    constexpr int wrap_offset = -bit_offset * (Shape::size[get_face_axis(Face)] - 1);
    const auto& boundary_mask = boundary_masks<Shape>[Face];
    return (leaf_mask.template shift_bits<bit_offset>() & ~boundary_mask) |
           (adjacent_mask.template shift_bits<wrap_offset>() & boundary_mask);
}

/// Computes the exposure of the voxels in `candidate_mask`, in the leaf or tile at `origin`. A neighbor occludes a face
/// if it is active and `is_occluder` returns true for its value.
template <typename Reader, typename Mask, typename Predicate>
Exposure<Mask> compute_exposure(Reader& reader, const Coord& origin, const Mask& candidate_mask,
                                const Predicate& is_occluder) {
    using Shape = Reader::Leaf::Shape;
    const Mask leaf_mask = reader.get_cell(origin).make_mask(is_occluder);
    const auto get_adjacent_mask = [&](unsigned face) {
        if ((candidate_mask & boundary_masks<Shape>[face]).none()) return Mask{};
        return reader.get_cell(get_adjacent_leaf_origin<Shape>(origin, get_face_normal(face))).make_mask(is_occluder);
    };
    return [&]<unsigned... Face>(std::integer_sequence<unsigned, Face...>) {
        return Exposure<Mask>{
            {(candidate_mask & ~compute_neighbor_mask<Shape, Face>(leaf_mask, get_adjacent_mask(Face)))...}};
    }(std::make_integer_sequence<unsigned, 6>{});
}

}  // namespace cairn
