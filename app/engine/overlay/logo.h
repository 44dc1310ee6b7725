#pragma once

#include <array>

namespace cairn {

/// A rounded bar within a unit square.
struct LogoBar {
    float left, top, width, height;

    constexpr float get_radius() const { return height / 2; }
};

inline constexpr std::array logo_bars{LogoBar{0, 0.7F, 1, 0.28F}, LogoBar{0.16F, 0.42F, 0.72F, 0.24F},
                                      LogoBar{0.26F, 0.18F, 0.44F, 0.2F}, LogoBar{0.4F, 0, 0.22F, 0.14F}};

}  // namespace cairn
