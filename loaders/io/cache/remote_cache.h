#pragma once

#include "octree/core/bytes.h"

#include <filesystem>
#include <optional>
#include <string>

namespace cairn {

/// Persistent cache of nodes and metadata fetched over HTTP. An entry is used only after the server has confirmed its
/// ETag. URLs are not stored. Any number of threads and processes can share `directory`, and cache failures never
/// throw.
struct RemoteCache {
    struct Key {
        std::uint64_t url_fingerprint = 0;  ///< See `Url::compute_fingerprint`.
        std::optional<ByteRange> range;
    };

    struct Entry {
        std::string etag;
        std::optional<std::uint64_t> file_size;
        Bytes bytes;
    };

    std::filesystem::path directory;  ///< Empty disables the cache.
    std::uint64_t max_size_bytes = std::uint64_t{4} << 30U;

    bool is_enabled() const { return !directory.empty() && max_size_bytes > 0; }

    /// Returns nullopt if the entry for `key` is missing or corrupt.
    std::optional<Entry> find(const Key& key) const;

    /// Evicts the least recently used entries if the cache is full.
    void store(const Key& key, const Entry& entry) const;

    std::uint64_t get_size_bytes() const;

    /// Evicts entries until the total size is at most `target_bytes`. Returns the number of bytes freed.
    std::uint64_t trim(std::uint64_t target_bytes) const;
};

}  // namespace cairn
