#pragma once

#include <glm/vec3.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <memory>
#include <vector>

namespace cairn {

/// How one point is drawn. shaders/splat.glsl decodes the same layout. All bits are 0 for a hidden point.
struct PointShape {
    static constexpr int steps_per_octave = 4;
    static constexpr int max_width_code = 127;
    /// A width code is the exponent and the first two mantissa bits of a float, offset so that the maximum means 1.
    static constexpr int width_code_bias = 127 * steps_per_octave - max_width_code;
    static constexpr int width_code_shift = 21;
    /// Set for a point that is not part of a surface. Its size on screen is limited.
    static constexpr std::uint32_t dot_flag = 0x80;

    /// Bits 0 to 6 are the width code, bit 7 is `dot_flag`, and the other three bytes are the signed components of the
    /// normal, divided by the block's grid step. The normal is zero if it is unknown.
    std::uint32_t bits = 0;

    /// `width` is a fraction of the tree's edge length.
    static int encode_width(float width) {
        const int rounded_bits = std::bit_cast<int>(width) + (1 << (width_code_shift - 1));
        return std::clamp((rounded_bits >> width_code_shift) - width_code_bias, 1, max_width_code);
    }

    static float decode_width(int width_code) {
        return std::bit_cast<float>((std::max(width_code, 1) + width_code_bias) << width_code_shift);
    }

    int get_width_code() const { return static_cast<int>(bits & max_width_code); }
    bool is_hidden() const { return bits == 0; }
    bool is_dot() const { return (bits & dot_flag) != 0; }

    glm::vec3 get_normal() const {
        return {static_cast<std::int8_t>(bits >> 8U), static_cast<std::int8_t>(bits >> 16U),
                static_cast<std::int8_t>(bits >> 24U)};
    }

    PointShape with_width_code(int width_code) const {
        return {(bits & ~std::uint32_t{max_width_code}) | static_cast<std::uint32_t>(std::max(width_code, 1))};
    }
};

/// The shapes of all points of a block.
struct BlockShapes {
    std::vector<PointShape> shapes;       ///< Padded like `PointBlock::cells`.
    std::vector<float> max_chunk_widths;  ///< Per chunk, the largest decoded width of a point that is not a dot.

    /// Pads `point_shapes`, which has one entry per point.
    explicit BlockShapes(std::vector<PointShape> point_shapes);
};

using BlockShapesPtr = std::shared_ptr<const BlockShapes>;

}  // namespace cairn
