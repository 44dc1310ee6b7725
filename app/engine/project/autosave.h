#pragma once

#include "app/engine/project/project.h"
#include "loaders/io/output/locked_directory.h"

namespace cairn {

/// A private directory with one window's unsaved project. The directory is locked for the lifetime of this object, so
/// an unlocked one was orphaned by a crash. Only `discard` removes it.
class Autosave {
public:
    /// Creates the directory under ~/.local/state/cairn. Throws on failure.
    static Autosave create();

    /// Returns the autosaves orphaned by crashes, newest first. Removes empty ones.
    static std::vector<Autosave> find_orphaned();

    /// `project_path` is the project's own file, or empty if it has none.
    void write(const Project& project, const std::filesystem::path& project_path) const;
    Project read() const;
    std::filesystem::path read_project_path() const;
    std::filesystem::file_time_type get_write_time() const;
    void discard() const;

private:
    explicit Autosave(LockedDirectory directory) : directory_(std::move(directory)) {}

    LockedDirectory directory_;
};

}  // namespace cairn
