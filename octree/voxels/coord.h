#pragma once

#include <glm/common.hpp>
#include <glm/vec3.hpp>
#include <glm/vector_relational.hpp>

#include <cstdint>
#include <limits>

namespace cairn {

using Coord = glm::ivec3;

/// A box of voxels with inclusive bounds. Empty by default.
struct VoxelBox {
    Coord min{std::numeric_limits<int>::max()};
    Coord max{std::numeric_limits<int>::min()};

    static constexpr VoxelBox make_unbounded() { return {VoxelBox{}.max, VoxelBox{}.min}; }
    static constexpr VoxelBox from_origin_and_size(const Coord& min, const Coord& size) {
        return {min, min + (size - 1)};
    }

    bool empty() const { return min.x > max.x || min.y > max.y || min.z > max.z; }
    glm::i64vec3 size() const { return empty() ? glm::i64vec3(0) : glm::i64vec3(max) - glm::i64vec3(min) + 1L; }
    std::uint64_t get_voxel_count() const {
        const glm::u64vec3 dimensions(size());
        return dimensions.x * dimensions.y * dimensions.z;
    }

    VoxelBox intersect(const VoxelBox& other) const { return {glm::max(min, other.min), glm::min(max, other.max)}; }
    bool contains(const VoxelBox& other) const { return intersect(other) == other; }
    bool contains(const Coord& voxel) const { return contains({voxel, voxel}); }

    VoxelBox with_margin(int margin) const { return {min - margin, max + margin}; }
    VoxelBox with_offset(const Coord& offset) const { return {min + offset, max + offset}; }

    /// Returns the cells that this box intersects, in a grid with a cell size of 2^`bits` voxels.
    VoxelBox to_coarse_grid(const Coord& bits) const { return {min >> bits, max >> bits}; }
    VoxelBox to_fine_grid(int bits) const { return {min << bits, ((max + 1) << bits) - 1}; }

    void expand(const Coord& voxel) { *this = {glm::min(min, voxel), glm::max(max, voxel)}; }
    void expand(const VoxelBox& other) {
        min = glm::min(min, other.min);
        max = glm::max(max, other.max);
    }

    /// Returns the index of `voxel` in the iteration order of `for_each`.
    std::size_t get_linear_index(const Coord& voxel) const {
        const glm::i64vec3 local_coord(voxel - min);
        const glm::i64vec3 dimensions(max - min + 1);
        return static_cast<std::size_t>(local_coord.x + dimensions.x * (local_coord.y + dimensions.y * local_coord.z));
    }

    /// Iterates with x varying fastest.
    template <typename Visitor>
    void for_each(const Visitor& visitor) const {
        for (std::int64_t z = min.z; z <= max.z; ++z) {
            for (std::int64_t y = min.y; y <= max.y; ++y) {
                for (std::int64_t x = min.x; x <= max.x; ++x) visitor(Coord(x, y, z));
            }
        }
    }

    bool operator==(const VoxelBox&) const = default;
};

struct CoordHash {
    std::size_t operator()(const Coord& coord) const {
        const glm::u64vec3 bits(glm::uvec3{coord});
        return (bits.x * 0x9e3779b97f4a7c15U + bits.y * 0xc2b2ae3d27d4eb4fU + bits.z * 0x165667b19e3779f9U) >> 32U;
    }
};

/// The slot layout of a node: 2^X × 2^Y × 2^Z slots, with x varying fastest.
template <int X, int Y, int Z>
struct NodeShape {
    static constexpr Coord bits{X, Y, Z};
    static constexpr Coord size{1 << X, 1 << Y, 1 << Z};
    static constexpr unsigned slot_count = 1U << (X + Y + Z);

    /// Uses only the low bits of `cell`.
    static constexpr unsigned get_slot(const Coord& cell) {
        return static_cast<unsigned>((cell.x & (size.x - 1)) | (cell.y & (size.y - 1)) << X |
                                     (cell.z & (size.z - 1)) << (X + Y));
    }

    static constexpr Coord get_slot_coord(unsigned slot) {
        const auto index = static_cast<int>(slot);
        return {index & (size.x - 1), index >> X & (size.y - 1), index >> (X + Y)};
    }
};

/// Returns the minimum corner of the `Node` that contains `voxel`.
template <typename Node>
constexpr Coord get_node_origin(const Coord& voxel) {
    return {voxel.x & -Node::span.x, voxel.y & -Node::span.y, voxel.z & -Node::span.z};
}

}  // namespace cairn
