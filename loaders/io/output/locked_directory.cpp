#include "loaders/io/output/locked_directory.h"

#include "octree/platform/path_operations.h"

namespace cairn {

namespace fs = std::filesystem;

LockedDirectory LockedDirectory::create(const fs::path& parent_directory, std::string_view prefix) {
    // Retry if another process removes the new directory as abandoned before it is locked.
    while (true) {
        fs::path directory = create_unique_directory(parent_directory, prefix);
        std::optional<FileHandle> lock = FileHandle::try_lock(directory);
        if (lock && fs::exists(directory)) return {std::move(directory), std::move(*lock)};
    }
}

std::vector<LockedDirectory> LockedDirectory::list_abandoned(const fs::path& parent_directory,
                                                             std::string_view prefix) {
    std::vector<LockedDirectory> directories;
    std::error_code ignored_error;
    for (const fs::directory_entry& entry : fs::directory_iterator(parent_directory, ignored_error)) {
        if (!entry.path().filename().string().starts_with(prefix)) continue;
        if (std::optional<FileHandle> lock = FileHandle::try_lock(entry))
            directories.push_back({entry, std::move(*lock)});
    }
    return directories;
}

void LockedDirectory::remove() const {
    std::error_code ignored_error;
    remove_all(path, ignored_error);
}

}  // namespace cairn
