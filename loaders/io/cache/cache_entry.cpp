#include "loaders/io/cache/cache_entry.h"

#include "octree/core/error.h"

#include <algorithm>
#include <mutex>

namespace cairn {

namespace fs = std::filesystem;

std::vector<CacheEntry> list_cache_entries(const fs::path& directory, std::string_view extension) {
    std::vector<CacheEntry> entries;
    std::error_code error;
    for (const fs::directory_entry& entry : fs::directory_iterator(directory, error)) {
        if (entry.path().extension() != extension) continue;
        const CacheEntry cache_entry{entry, entry.file_size(error), entry.last_write_time(error)};
        if (!error) entries.push_back(cache_entry);
    }
    std::ranges::sort(entries, std::greater{}, &CacheEntry::last_used_time);
    return entries;
}

std::uint64_t get_total_bytes(std::span<const CacheEntry> entries) {
    std::uint64_t total_bytes = 0;
    for (const CacheEntry& entry : entries) total_bytes += entry.size_bytes;
    return total_bytes;
}

void mark_entry_used(const fs::path& entry_path) {
    std::error_code ignored_error;
    last_write_time(entry_path, fs::file_time_type::clock::now(), ignored_error);
}

std::uint64_t evict_least_recently_used(std::vector<CacheEntry> entries, std::uint64_t max_bytes) {
    std::uint64_t freed_bytes = 0;
    for (std::uint64_t total_bytes = get_total_bytes(entries);
         !entries.empty() && (total_bytes > max_bytes || max_bytes == 0); entries.pop_back()) {
        std::error_code error;
        if (remove(entries.back().path, error)) freed_bytes += entries.back().size_bytes;
        total_bytes -= entries.back().size_bytes;
    }
    return freed_bytes;
}

std::function<void()> make_corruption_handler(fs::path entry_path) {
    return [entry_path = std::move(entry_path), remove_once = std::make_shared<std::once_flag>()] {
        std::error_code ignored_error;
        std::call_once(*remove_once, [&] { remove(entry_path, ignored_error); });
        throw_error(DiagnosticCode::corrupt_cache,
                    "the cache entry was corrupt and has been deleted; open the source again to rebuild the entry");
    };
}

}  // namespace cairn
