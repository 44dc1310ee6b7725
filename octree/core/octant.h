#pragma once

#include <glm/vec3.hpp>

namespace cairn {

// Child cells and box corners have the index 4x + 2y + z, where a coordinate is 1 for the upper half of its axis.

constexpr unsigned encode_octant(const glm::uvec3& offset) {
    return offset.x * 4 + offset.y * 2 + offset.z;
}

constexpr glm::uvec3 decode_octant(unsigned octant) {
    return {octant >> 2U & 1U, octant >> 1U & 1U, octant & 1U};
}

}  // namespace cairn
