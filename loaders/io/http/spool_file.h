#pragma once

#include "octree/platform/file_handle.h"

#include <filesystem>
#include <map>
#include <mutex>
#include <optional>

namespace cairn {

/// Temporary copy of the parts of a remote file that have been downloaded, each at its own offset. Thread-safe.
class SpoolFile {
public:
    /// The copy is in memory if `file_size` is known and small, and in `directory` otherwise.
    SpoolFile(std::optional<std::uint64_t> file_size, const std::filesystem::path& directory);

    void write(std::uint64_t offset, std::span<const std::byte> bytes);

    /// Returns true if every byte of `range` has been written.
    bool contains(const ByteRange& range) const;

    /// For reading ranges that have been written.
    const FileHandle& get_file() const { return file_; }

private:
    FileHandle file_;
    mutable std::mutex mutex_;
    /// Maps the begin offset of each written range to its end offset. The ranges neither overlap nor touch.
    std::map<std::uint64_t, std::uint64_t> written_ranges_;
};

}  // namespace cairn
