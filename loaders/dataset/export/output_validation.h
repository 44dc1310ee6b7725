#pragma once

#include <filesystem>
#include <span>
#include <string>

namespace cairn {

/// Throws if writing `path` would replace one of `input_uris` or a file inside one, or any existing file unless
/// `can_overwrite` is set.
void check_output_path(const std::filesystem::path& path, std::span<const std::string> input_uris, bool can_overwrite);

}  // namespace cairn
