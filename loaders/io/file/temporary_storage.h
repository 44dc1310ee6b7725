#pragma once

#include "loaders/io/file/input.h"

#include <mutex>

namespace cairn {

/// Temporary storage shared by all files of a dataset. Allocates from memory first, then from one file on disk.
/// Thread-safe.
class TemporaryStorage {
public:
    struct Region {
        std::shared_ptr<const FileHandle> file;
        std::uint64_t offset = 0;
    };

    explicit TemporaryStorage(std::filesystem::path directory) : directory_(std::move(directory)) {}

    /// Reserved bytes use no memory or disk space until they are written.
    Region reserve(std::uint64_t size_bytes);

private:
    std::filesystem::path directory_;
    std::mutex mutex_;
    Region next_memory_region_;
    Region next_disk_region_;
};

/// Accumulates decompressed or transcoded bytes and exposes them as an `Input`.
class TemporaryInputBuilder {
public:
    TemporaryInputBuilder(TemporaryStorage& temporary_storage, std::uint64_t max_bytes)
        : region_(temporary_storage.reserve(max_bytes)), max_bytes_(max_bytes) {}

    /// Throws if the total size would exceed `max_bytes`.
    void append(std::span<const std::byte> bytes);
    InputPtr finish();

private:
    void flush();

    TemporaryStorage::Region region_;
    std::uint64_t max_bytes_;
    std::uint64_t size_ = 0;
    std::string buffer_;
};

}  // namespace cairn
