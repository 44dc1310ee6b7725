#pragma once

#include "octree/core/box.h"
#include "octree/core/octant.h"

#include <cstdint>

namespace cairn {

/// A cell of an octree.
struct NodeKey {
    /// Beyond this level, a double cannot distinguish adjacent cells.
    static constexpr std::uint32_t max_level = 52;

    std::uint32_t level = 0;
    glm::u64vec3 cell{0};

    NodeKey get_child(unsigned octant) const {
        return {level + 1, cell * std::uint64_t{2} + glm::u64vec3(decode_octant(octant))};
    }

    /// Returns the octant of the ancestor at `ancestor_level` that contains this cell.
    unsigned get_path_octant(std::uint32_t ancestor_level) const {
        const glm::uvec3 octant_bits = glm::uvec3(cell >> std::uint64_t{level - 1 - ancestor_level}) & 1U;
        return encode_octant(octant_bits);
    }

    /// Returns true if this key equals `ancestor` or is a descendant of it.
    bool is_within(const NodeKey& ancestor) const {
        return level >= ancestor.level && level <= max_level &&
               (cell >> std::uint64_t{level - ancestor.level}) == ancestor.cell;
    }

    /// Returns the edge length of this cell as a fraction of the root edge.
    double get_edge_fraction() const { return 1.0 / static_cast<double>(std::uint64_t{1} << level); }

    Box get_bounds(const Box& root_bounds) const {
        const glm::dvec3 size = root_bounds.size() * get_edge_fraction();
        const glm::dvec3 min = root_bounds.min + size * glm::dvec3(cell);
        return {min, min + size};
    }

    bool operator==(const NodeKey&) const = default;
};

}  // namespace cairn
