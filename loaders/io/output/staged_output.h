#pragma once

#include "loaders/io/output/locked_directory.h"

namespace cairn {

/// A temporary path for writing a file or directory before it is renamed to its target, so that a failure never leaves
/// partial output. It is inside a hidden staging directory next to the target, which the destructor removes
/// recursively.
class StagedOutput {
public:
    /// Removes abandoned staging directories next to `target_path`. Throws if the parent directory is not writable.
    explicit StagedOutput(const std::filesystem::path& target_path);
    StagedOutput(const StagedOutput&) = delete;
    StagedOutput& operator=(const StagedOutput&) = delete;
    ~StagedOutput();

    /// Removes the staging directories that killed processes left in `directory`.
    static void remove_abandoned(const std::filesystem::path& directory);

    /// Returns the path to write. It does not exist initially.
    std::filesystem::path get_path() const { return staging_directory_.path / "output"; }
    const std::filesystem::path& get_target_path() const { return target_path_; }

    /// Atomically replaces the target, including its contents if it is a directory.
    void commit();

private:
    std::filesystem::path target_path_;
    LockedDirectory staging_directory_;
};

/// Writes `content`, flushes it to disk and renames it to `path`. Preserves the permissions of an existing file.
void write_file_atomically(const std::filesystem::path& path, std::string_view content);

/// Throws unless the file system of `directory` has `required_bytes` available.
void require_disk_space(const std::filesystem::path& directory, std::uint64_t required_bytes);

}  // namespace cairn
