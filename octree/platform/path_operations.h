#pragma once

#include <filesystem>
#include <string_view>

namespace cairn {

/// Creates a private directory whose name is `prefix` plus a random suffix. Throws `UnavailableError` on failure.
std::filesystem::path create_unique_directory(const std::filesystem::path& parent_directory, std::string_view prefix);

/// Atomically renames `source_path` to `target_path`, replacing the target. If the target is a non-empty directory, it
/// moves to `source_path`. Throws `UnavailableError` on failure.
void replace_path(const std::filesystem::path& source_path, const std::filesystem::path& target_path);

std::filesystem::path get_executable_path();

}  // namespace cairn
