#include "octree/platform/xdg_directory.h"

#include "octree/platform/environment.h"

namespace cairn {

std::filesystem::path get_xdg_directory(const char* environment_variable, const char* home_relative_path) {
    const std::filesystem::path base_directory = get_environment_variable(environment_variable).value_or("");
    if (base_directory.is_absolute()) return base_directory / "cairn";
    return std::filesystem::path(get_environment_variable("HOME").value_or(".")) / home_relative_path / "cairn";
}

}  // namespace cairn
