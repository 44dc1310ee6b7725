#pragma once

#include <glm/common.hpp>
#include <glm/vec3.hpp>

#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <string_view>

namespace cairn {

/// The value of one voxel. The meaning of the 32 bits depends on the `VolumeKind` and the level of detail.
using Voxel = std::uint32_t;

enum class VolumeKind : std::uint8_t {
    blocks,  ///< Blocks at every level.
    /// Signed distances at level 0, negative inside. At coarser levels, blocks whose color encodes the normal.
    surface,
    fog,  ///< Densities at every level.
};

inline constexpr std::array<std::string_view, 3> volume_kind_names{"blocks", "surface", "fog"};

constexpr std::string_view get_volume_kind_name(VolumeKind kind) {
    return volume_kind_names[static_cast<std::size_t>(kind)];
}

constexpr bool has_float_values(VolumeKind kind, int level) {
    return kind == VolumeKind::fog || (kind == VolumeKind::surface && level == 0);
}

// A block is 0xAABBGGRR. The upper seven bits of AA are the opacity, and the lowest is `full_bit`. A coarse block is
// full only if all the voxels that it represents are active and have its opacity class.

inline constexpr Voxel full_bit = 1U << 24U;

constexpr Voxel make_block(std::uint32_t rgb, unsigned opacity = 255) {
    return (rgb & 0xffffffU) | opacity << 24U | full_bit;
}

/// For data without colors.
inline constexpr Voxel default_block = make_block(0xc0c0c0);

constexpr unsigned get_opacity(Voxel block) {
    return block >> 24U | 1U;
}

// The predicates are lambdas rather than functions, so that templates can inline them.

inline constexpr auto is_opaque = [](Voxel block) { return get_opacity(block) == 255; };

/// A block with the minimum opacity is counted, but not drawn.
inline constexpr auto is_visible = [](Voxel block) { return get_opacity(block) > 1; };

constexpr bool is_full(Voxel block) {
    return (block & full_bit) != 0;
}

constexpr glm::uvec3 unpack_rgb(Voxel block) {
    return {block & 255U, block >> 8U & 255U, block >> 16U & 255U};
}

constexpr std::uint32_t pack_rgb(const glm::uvec3& channels) {
    return channels.x | channels.y << 8U | channels.z << 16U;
}

/// Multiplies the RGB channels by `light`, and preserves the top byte.
inline std::uint32_t apply_light(std::uint32_t color, float light) {
    return pack_rgb(glm::min(glm::vec3(unpack_rgb(color)) * light + 0.5F, 255.0F)) | (color & 0xff000000U);
}

/// The length of `normal` must be at most 1.
inline Voxel make_normal_block(const glm::vec3& normal) {
    return make_block(pack_rgb(normal * 127.0F + 128.5F));
}

inline glm::vec3 decode_normal(Voxel block) {
    return (glm::vec3(unpack_rgb(block)) - 128.0F) / 127.0F;
}

constexpr Voxel make_scalar_voxel(float value) {
    return std::bit_cast<Voxel>(value);
}

constexpr float decode_scalar(Voxel voxel) {
    return std::bit_cast<float>(voxel);
}

inline constexpr auto is_inside = [](Voxel distance) { return decode_scalar(distance) < 0; };

/// Marks the interior of a surface beyond the narrow band. These voxels are not counted.
inline constexpr Voxel interior_sentinel = make_scalar_voxel(-std::numeric_limits<float>::infinity());

/// Returns the absolute value of `voxel` as a fog density, or 0 if the value is not finite.
inline float get_density(Voxel voxel) {
    const float magnitude = decode_scalar(voxel & 0x7fffffffU);
    return magnitude <= std::numeric_limits<float>::max() ? magnitude : 0;
}

}  // namespace cairn
