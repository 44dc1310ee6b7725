#pragma once

#include <glm/common.hpp>
#include <glm/vec2.hpp>

#include <cstdint>

namespace cairn {

constexpr std::uint32_t hash_integers(std::uint32_t a, std::uint32_t b = 0, std::uint32_t c = 0) {
    std::uint32_t hash = a * 0x9e3779b1U + b * 0x85ebca77U + c * 0xc2b2ae3dU;
    hash = (hash ^ hash >> 15U) * 0x2c1b3c6dU;
    hash = (hash ^ hash >> 12U) * 0x297a2d39U;
    return hash ^ hash >> 15U;
}

/// Returns a deterministic pseudo-random value in [0, 1).
constexpr float hash_to_unit_float(std::uint32_t a, std::uint32_t b = 0, std::uint32_t c = 0) {
    return static_cast<float>(hash_integers(a, b, c) >> 8U) * 0x1p-24F;
}

/// Returns smooth value noise in [0, 1) with a lattice spacing of 1. `position` must not be negative.
inline float sample_value_noise(const glm::vec2& position, std::uint32_t seed) {
    const glm::uvec2 cell(position);
    const glm::vec2 cell_offset = position - glm::vec2(cell);
    const glm::vec2 weights = cell_offset * cell_offset * (3.0F - 2.0F * cell_offset);
    return glm::mix(
        glm::mix(hash_to_unit_float(cell.x, cell.y, seed), hash_to_unit_float(cell.x + 1, cell.y, seed), weights.x),
        glm::mix(hash_to_unit_float(cell.x, cell.y + 1, seed), hash_to_unit_float(cell.x + 1, cell.y + 1, seed),
                 weights.x),
        weights.y);
}

}  // namespace cairn
