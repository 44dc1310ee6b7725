#pragma once

#include "renderer/color/color_scheme.h"

namespace cairn {

/// Draws a histogram with two handles that set `range`, and a number field for each bound. If `color_ramp` is set, it
/// colors the bars by value. Otherwise a bound that is dragged to the edge or left empty becomes infinite. Returns true
/// if `range` changed.
bool draw_range_editor(Interval& range, const ValueDistribution& distribution, const Palette* color_ramp = nullptr);

}  // namespace cairn
