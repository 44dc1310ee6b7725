#include "loaders/io/cache/remote_cache.h"

#include "loaders/io/cache/cache_entry.h"
#include "loaders/io/codec/checksum.h"
#include "octree/platform/file_handle.h"

#include <fstream>

namespace cairn {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view entry_extension = ".piece";

/// Listing the entries is slow, so this file tracks disk usage with one byte per block. Appending to it needs no lock.
constexpr std::string_view usage_file_name = "tally";
constexpr std::uint64_t block_bytes = 4096;

/// Nothing is cached if that would leave less free disk space than this.
constexpr std::uint64_t min_free_bytes = std::uint64_t{128} << 20U;

/// Followed by the ETag and the content. Entries are written in place, so a reader may find an incomplete one.
struct EntryHeader {
    std::uint32_t content_checksum = 0;
    std::uint32_t etag_size = 0;
    std::uint64_t file_size = 0;  ///< 0 if unknown.
    std::uint64_t header_checksum = 0;

    /// Includes the file name, so that an entry is valid only for the key that it was stored under.
    std::uint64_t compute_checksum(const fs::path& entry_path, std::string_view etag) const {
        return compute_xxh3(
            fmt::format("{} {} {} {}", entry_path.filename().string(), content_checksum, file_size, etag));
    }
};

fs::path get_entry_path(const fs::path& directory, const RemoteCache::Key& key) {
    const ByteRange range = key.range.value_or(ByteRange{});
    return directory /
           fmt::format("{:016x}-{:x}-{:x}{}", key.url_fingerprint, range.offset, range.size, entry_extension);
}

std::uint64_t count_blocks(std::uint64_t size_bytes) {
    return (size_bytes + block_bytes - 1) / block_bytes;
}

/// Returns the entries with their sizes rounded up to `block_bytes`.
std::vector<CacheEntry> list_entries(const fs::path& directory) {
    std::vector<CacheEntry> entries = list_cache_entries(directory, entry_extension);
    for (CacheEntry& entry : entries) entry.size_bytes = count_blocks(entry.size_bytes) * block_bytes;
    return entries;
}

/// Adds `size_bytes` to the usage file. Returns the new total in bytes.
std::uint64_t record_usage(const fs::path& directory, std::uint64_t size_bytes) {
    std::ofstream(directory / usage_file_name, std::ios::app) << std::string(count_blocks(size_bytes), '.');
    return file_size(directory / usage_file_name) * block_bytes;
}

void write_entry(const fs::path& entry_path, const RemoteCache::Entry& entry) {
    EntryHeader header{compute_crc32c(entry.bytes.as_span()), static_cast<std::uint32_t>(entry.etag.size()),
                       entry.file_size.value_or(0)};
    header.header_checksum = header.compute_checksum(entry_path, entry.etag);
    remove(entry_path);
    const FileHandle file = FileHandle::create_private(entry_path);
    file.write(0,
               Bytes::adopt(std::string(reinterpret_cast<const char*>(&header), sizeof header) + entry.etag).as_span());
    file.write(sizeof header + entry.etag.size(), entry.bytes.as_span());
}

}  // namespace

std::optional<RemoteCache::Entry> RemoteCache::find(const Key& key) const try {
    const fs::path entry_path = get_entry_path(directory, key);
    if (!is_enabled() || !exists(entry_path)) return std::nullopt;
    const Bytes stored_bytes = FileHandle::open_read_only(entry_path).read(std::nullopt);
    const auto header = stored_bytes.at<EntryHeader>(0);
    Entry entry{std::string(stored_bytes.slice(sizeof header, header.etag_size).as_text()),
                {},
                stored_bytes.slice_tail(sizeof header + header.etag_size)};
    if (header.header_checksum != header.compute_checksum(entry_path, entry.etag) ||
        header.content_checksum != compute_crc32c(entry.bytes.as_span()))
        return std::nullopt;
    if (header.file_size > 0) entry.file_size = header.file_size;
    mark_entry_used(entry_path);
    return entry;
} catch (const std::exception&) {
    return std::nullopt;
}

void RemoteCache::store(const Key& key, const Entry& entry) const try {
    const std::uint64_t entry_bytes = sizeof(EntryHeader) + entry.etag.size() + entry.bytes.size();
    if (!is_enabled() || entry_bytes > max_size_bytes / 2) return;
    if (create_directories(directory)) permissions(directory, fs::perms::owner_all);
    if (space(directory).available < entry_bytes + min_free_bytes) return;

    // Usage is recorded before the write, so a killed process can only overestimate it. The shared lock keeps `trim`
    // from recounting the directory between those two steps.
    std::optional<FileHandle> lock = FileHandle::try_lock(directory, LockMode::shared);
    if (!lock) return;
    if (record_usage(directory, entry_bytes) > max_size_bytes) {
        lock.reset();
        lock = FileHandle::try_lock(directory, LockMode::exclusive);
        if (!lock) return;
        trim(max_size_bytes - std::max(count_blocks(entry_bytes) * block_bytes, max_size_bytes / 8));
        record_usage(directory, entry_bytes);
    }
    write_entry(get_entry_path(directory, key), entry);
} catch (const std::exception&) {
    return;  // The range is fetched again when it is next requested.
}

std::uint64_t RemoteCache::get_size_bytes() const {
    return get_total_bytes(list_entries(directory));
}

std::uint64_t RemoteCache::trim(std::uint64_t target_bytes) const {
    const std::vector<CacheEntry> entries = list_entries(directory);
    const std::uint64_t freed_bytes = evict_least_recently_used(entries, target_bytes);
    std::error_code ignored_error;
    resize_file(directory / usage_file_name, (get_total_bytes(entries) - freed_bytes) / block_bytes, ignored_error);
    return freed_bytes;
}

}  // namespace cairn
