#pragma once

#include <filesystem>

namespace cairn {

/// Returns Cairn's subdirectory of the XDG base directory named by `environment_variable`, which defaults to
/// `home_relative_path` under $HOME.
std::filesystem::path get_xdg_directory(const char* environment_variable, const char* home_relative_path);

}  // namespace cairn
