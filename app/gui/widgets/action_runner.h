#pragma once

#include <functional>
#include <string>

namespace cairn {

/// Runs the action table entry `name` after the current frame.
using ActionRunner = std::function<void(const std::string& name)>;

}  // namespace cairn
