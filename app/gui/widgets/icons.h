#pragma once

#include <array>
#include <cstdint>

namespace cairn {

enum class Icon : std::uint8_t {
    orbit,
    walk,
    look,
    fit,
    pointer,
    pick,
    distance,
    area,
    angle,
    volume,
    note,
    box,
    polygon,
    slice,
    profile,
    undo,
    redo,
};

/// The code point of each `Icon` in the Material Icons font, with the name of its glyph.
inline constexpr auto icon_code_points = std::to_array<char16_t>({
    0xe577,  // 360
    0xe536,  // directions_walk
    0xe8f4,  // visibility
    0xe3b5,  // center_focus_weak
    0xe569,  // near_me
    0xe762,  // ads_click
    0xe41c,  // straighten
    0xeb50,  // pentagon
    0xea49,  // square_foot
    0xe3f7,  // landscape
    0xe0b9,  // comment
    0xe9fe,  // view_in_ar
    0xebbb,  // polyline
    0xe53b,  // layers
    0xe6e1,  // show_chart
    0xe166,  // undo
    0xe15a,  // redo
});

}  // namespace cairn
