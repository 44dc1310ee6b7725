#pragma once

#include <optional>
#include <string>

namespace cairn {

/// Returns nullopt if the variable is not set.
std::optional<std::string> get_environment_variable(const char* name);

/// Removes the variable if `value` is nullopt. Must be called before any other thread starts.
void set_environment_variable(const char* name, const std::optional<std::string>& value);

}  // namespace cairn
