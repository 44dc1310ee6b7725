#pragma once

#include "app/gui/actions/actions.h"

namespace cairn {

/// Prompts for a CSV file of names and colors, and applies it to the attribute of the legend.
void load_category_table(const ActionContext& context);

}  // namespace cairn
