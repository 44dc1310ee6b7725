#include "octree/platform/path_operations.h"

#include "octree/platform/errno_error.h"

#include <fcntl.h>

#include <cstdio>
#include <cstdlib>
#include <string>

namespace cairn {

std::filesystem::path create_unique_directory(const std::filesystem::path& parent_directory, std::string_view prefix) {
    std::string path_template = parent_directory / (std::string(prefix) + "XXXXXX");
    if (mkdtemp(path_template.data()) == nullptr) throw_errno_error();
    return path_template;
}

void replace_path(const std::filesystem::path& source_path, const std::filesystem::path& target_path) {
    if (std::rename(source_path.c_str(), target_path.c_str()) == 0) return;
    // `rename` cannot replace a non-empty directory, but `RENAME_EXCHANGE` can swap the two.
    const bool is_nonempty_directory = errno == ENOTEMPTY || errno == EEXIST;
    if (!is_nonempty_directory ||
        renameat2(AT_FDCWD, source_path.c_str(), AT_FDCWD, target_path.c_str(), RENAME_EXCHANGE) != 0)
        throw_errno_error();
}

std::filesystem::path get_executable_path() {
    return std::filesystem::read_symlink("/proc/self/exe");
}

}  // namespace cairn
