#pragma once

#include "octree/platform/file_handle.h"

#include <filesystem>
#include <string_view>
#include <vector>

namespace cairn {

/// A private directory that is locked for the lifetime of this object. The lock is released however the process exits,
/// so an unlocked directory is abandoned.
struct LockedDirectory {
    /// Creates a directory whose name starts with `prefix`. Throws `UnavailableError` on failure.
    static LockedDirectory create(const std::filesystem::path& parent_directory, std::string_view prefix);
    static std::vector<LockedDirectory> list_abandoned(const std::filesystem::path& parent_directory,
                                                       std::string_view prefix);

    /// Removes the directory recursively.
    void remove() const;

    std::filesystem::path path;
    FileHandle lock;
};

}  // namespace cairn
