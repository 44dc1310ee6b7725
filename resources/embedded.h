#pragma once

#include <string_view>

namespace cairn {

/// Returns the content of the embedded shader or resource with file name `name`. Throws if there is none.
std::string_view get_embedded_file(std::string_view name);

}  // namespace cairn
