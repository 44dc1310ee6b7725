#pragma once

#include "octree/core/error.h"

#include <array>
#include <cstdint>

namespace cairn {

/// The record length of a point format and the byte offsets of its optional fields. An offset is 0 if the field is
/// absent.
struct LasPointFormat {
    std::uint8_t record_length;
    std::uint8_t gps_time_offset;
    std::uint8_t rgb_offset;
    std::uint8_t near_infrared_offset;
    std::uint8_t waveform_offset;
};

inline constexpr std::uint8_t first_extended_las_format = 6;

/// Throws if `format_id` exceeds 10. Inline, so that cairn-laz does not link the other formats and their libraries.
inline const LasPointFormat& get_las_point_format(std::uint8_t format_id) {
    static constexpr std::array<LasPointFormat, 11> point_formats{{
        {20, 0, 0, 0, 0},
        {28, 20, 0, 0, 0},
        {26, 0, 20, 0, 0},
        {34, 20, 28, 0, 0},
        {57, 20, 0, 0, 28},
        {63, 20, 28, 0, 34},
        {30, 22, 0, 0, 0},
        {36, 22, 30, 0, 0},
        {38, 22, 30, 36, 0},
        {59, 22, 0, 0, 30},
        {67, 22, 30, 36, 38},
    }};
    if (format_id >= point_formats.size()) {
        throw_error(DiagnosticCode::unsupported, "unsupported LAS header: point_format is {} (maximum {})", format_id,
                    point_formats.size() - 1);
    }
    return point_formats[format_id];
}

}  // namespace cairn
