#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

namespace cairn {

/// A cache file. Its modification time records its last use.
struct CacheEntry {
    std::filesystem::path path;
    std::uint64_t size_bytes = 0;
    std::filesystem::file_time_type last_used_time;
};

/// Returns the files in `directory` that have `extension`, most recently used first.
std::vector<CacheEntry> list_cache_entries(const std::filesystem::path& directory, std::string_view extension);

std::uint64_t get_total_bytes(std::span<const CacheEntry> entries);
void mark_entry_used(const std::filesystem::path& entry_path);

/// Deletes files from the back of `entries` until the total size is at most `max_bytes`. Returns the number of bytes
/// freed.
std::uint64_t evict_least_recently_used(std::vector<CacheEntry> entries, std::uint64_t max_bytes);

/// Returns the callback that a reader of `entry_path` invokes on corrupt data. Every call throws `CorruptCacheError`.
/// Only the first call removes the file, because it may have been rebuilt since.
std::function<void()> make_corruption_handler(std::filesystem::path entry_path);

}  // namespace cairn
