#pragma once

#include "octree/index/partition.h"
#include "octree/platform/file_handle.h"

#include <atomic>
#include <deque>
#include <functional>
#include <mutex>

namespace cairn {

/// Buckets of records in temporary files. Supports concurrent `add` calls, followed by concurrent reads once all `add`
/// calls have returned.
class SpillStore {
public:
    /// Above this total size, `consume_bucket` deallocates the disk space that it has read. Hole punching can force a
    /// writeback, which a smaller store avoids entirely.
    static constexpr std::uint64_t hole_punch_threshold_bytes = std::uint64_t{1} << 30U;

    /// If `directory` is empty, the files are memory-backed.
    SpillStore(std::uint32_t bucket_count, std::size_t stride, const std::filesystem::path& directory);

    ~SpillStore();

    /// Drops records whose entry in `bucket_indices` is `get_discard_bucket()`.
    void add(std::span<const std::byte> records, std::span<const std::uint32_t> bucket_indices);
    std::uint32_t get_discard_bucket() const { return static_cast<std::uint32_t>(buckets_.size()); }

    std::uint64_t get_bucket_bytes(std::uint32_t bucket) const { return buckets_[bucket].size_bytes; }

    /// Returns all records of `bucket`, which must not be read again.
    Bytes consume_bucket(std::uint32_t bucket) const;

    /// A bucket is stored in chunks of complete records, each at most a few megabytes.
    std::size_t get_chunk_count(std::uint32_t bucket) const { return buckets_[bucket].chunks.size() + 1; }
    Bytes read_chunk(std::uint32_t bucket, std::size_t chunk_index) const;

private:
    struct Chunk {
        const FileHandle* file = nullptr;
        ByteRange range;
    };

    struct Bucket {
        std::mutex mutex;
        std::vector<Chunk> chunks;
        std::vector<std::byte> write_buffer;
        std::uint64_t size_bytes = 0;
    };

    /// The kernel serializes writes to one file, so the store uses several files.
    struct SpillFile {
        explicit SpillFile(const std::filesystem::path& directory) : file(FileHandle::create_temporary(directory)) {}

        FileHandle file;
        std::atomic<std::uint64_t> size_bytes = 0;
    };

    void append(Bucket& bucket, std::span<const std::byte> records);
    Chunk write(std::span<const std::byte> records);

    std::size_t stride_;
    std::size_t buffer_bytes_;
    std::vector<Bucket> buckets_;
    std::deque<SpillFile> spill_files_;
};

}  // namespace cairn
