#pragma once

#include "octree/tree/tree_source.h"

namespace cairn {

inline constexpr std::uint32_t potree2_levels_per_page = 4;

std::vector<NodeRecord> decode_potree2_page(const NodeKey& root, const Bytes& page);

struct Potree2Hierarchy {
    std::vector<std::byte> bytes;
    std::size_t first_page_size = 0;
    std::uint32_t depth = 0;
};

/// `nodes` lists the non-empty nodes. Missing ancestors are added.
Potree2Hierarchy encode_potree2_hierarchy(std::span<const NodeRecord> nodes);

}  // namespace cairn
