#pragma once

#include <cstdint>

/// Colors as 0xRRGGBB.
namespace cairn::theme {

inline constexpr std::uint32_t surface = 0x14171d;
inline constexpr std::uint32_t control = 0x272c36;
inline constexpr std::uint32_t hovered = 0x343b48;
inline constexpr std::uint32_t text = 0xe7e9ee;
inline constexpr std::uint32_t muted = 0x8c95a6;
inline constexpr std::uint32_t accent = 0xf0b45a;
inline constexpr std::uint32_t danger = 0xff8a7a;

}  // namespace cairn::theme
