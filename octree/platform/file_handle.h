#pragma once

#include "octree/core/bytes.h"

#include <filesystem>
#include <optional>
#include <string>

namespace cairn {

enum class LockMode : std::uint8_t { shared, exclusive };

/// An open regular file. Reads and writes are positional, so threads can share one handle. Failures throw `Error`.
class FileHandle {
public:
    static FileHandle open_read_only(const std::filesystem::path& path);

    /// Creates a file. Throws if `path` already exists.
    static FileHandle create(const std::filesystem::path& path);

    /// Like `create`, but only the owner has read and write permission.
    static FileHandle create_private(const std::filesystem::path& path);

    /// Creates a private, unlinked file that is deleted when the handle closes. Creates `directory` if it is missing.
    /// If `directory` is empty, the file is memory-backed.
    static FileHandle create_temporary(const std::filesystem::path& directory);

    /// Locks a file or directory until the handle closes or the process exits. Returns nullopt if `path` does not exist
    /// or has a conflicting lock.
    static std::optional<FileHandle> try_lock(const std::filesystem::path& path, LockMode mode = LockMode::exclusive);

    FileHandle(FileHandle&& other) noexcept : file_descriptor_(std::exchange(other.file_descriptor_, -1)) {}
    FileHandle& operator=(FileHandle&& other) noexcept;
    ~FileHandle();

    std::uint64_t size() const;

    /// Returns a string that changes when the file is modified or replaced.
    std::string get_fingerprint() const;

    /// Reads the entire file if `range` is nullopt. `range` is clamped to the file size.
    Bytes read(std::optional<ByteRange> range) const;
    void read_exactly(std::uint64_t offset, std::span<std::byte> output) const;
    void write(std::uint64_t offset, std::span<const std::byte> bytes) const;
    void flush_to_disk() const;

    /// Deallocates the disk space of `range`, if the file system supports it. `range` must not be read again.
    void punch_hole(const ByteRange& range) const;

private:
    explicit FileHandle(int file_descriptor);

    int file_descriptor_;
};

}  // namespace cairn
