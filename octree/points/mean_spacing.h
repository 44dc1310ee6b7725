#pragma once

#include <cstdint>
#include <span>

namespace cairn {

/// The number of octree levels below a node that the Morton order of its block resolves.
inline constexpr int morton_level_count = 13;

/// Returns the mean distance between neighbors on a surface, in node edge lengths. `codes` are sorted Morton codes of
/// `morton_level_count` digits. Coincident points count once.
double measure_mean_spacing(std::span<const std::uint64_t> codes);

}  // namespace cairn
