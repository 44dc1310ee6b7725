#pragma once

#include "app/engine/overlay/theme_colors.h"

namespace cairn {

/// Enumerators are in the order in which `apply_theme` loads the fonts.
enum class Typeface : std::uint8_t { body, bold, title, icon };

/// Sets ImGui's fonts and style for the display scale factor `scale`.
void apply_theme(float scale);

}  // namespace cairn
