#include "loaders/io/http/spool_file.h"

#include <algorithm>

namespace cairn {
namespace {

constexpr std::uint64_t max_in_memory_spool_bytes = std::uint64_t{16} << 20U;

}  // namespace

SpoolFile::SpoolFile(std::optional<std::uint64_t> file_size, const std::filesystem::path& directory)
    : file_(FileHandle::create_temporary(file_size && *file_size <= max_in_memory_spool_bytes ? "" : directory)) {}

void SpoolFile::write(std::uint64_t offset, std::span<const std::byte> bytes) {
    file_.write(offset, bytes);
    std::uint64_t begin = offset;
    std::uint64_t end = offset + bytes.size();
    const std::scoped_lock lock(mutex_);
    const auto next_range = written_ranges_.upper_bound(end);
    while (next_range != written_ranges_.begin() && std::prev(next_range)->second >= begin) {
        const auto merged_range = std::prev(next_range);
        begin = std::min(begin, merged_range->first);
        end = std::max(end, merged_range->second);
        written_ranges_.erase(merged_range);
    }
    written_ranges_.emplace_hint(next_range, begin, end);
}

bool SpoolFile::contains(const ByteRange& range) const {
    const std::scoped_lock lock(mutex_);
    const auto next_range = written_ranges_.upper_bound(range.offset);
    return next_range != written_ranges_.begin() && std::prev(next_range)->second >= range.end();
}

}  // namespace cairn
