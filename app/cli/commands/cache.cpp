#include "app/cli/commands/commands.h"
#include "app/cli/output/report.h"
#include "loaders/io/file_system.h"

namespace cairn {

ExitStatus run_cache(const Options& options, FileSystem& file_system) {
    const IndexCache& index_cache = options.load_options.cache;
    const RemoteCache& remote_cache = file_system.get_remote_cache();
    const std::uint64_t freed_bytes = index_cache.trim(options.should_clear ? 0 : index_cache.max_size_bytes) +
                                      remote_cache.trim(options.should_clear ? 0 : remote_cache.max_size_bytes);
    std::uint64_t index_bytes = 0;
    std::vector<std::string> entries;
    for (const CacheEntry& entry : index_cache.list_entries()) {
        index_bytes += entry.size_bytes;
        const std::string name = IndexCache::read_entry_name(entry.path);
        entries.push_back(fmt::format("{} ({})", name.empty() ? "unusable" : name, format_bytes(entry.size_bytes)));
    }
    const auto format_size = [&](std::uint64_t size_bytes) {
        return options.prints_json ? Report::Value(size_bytes) : format_bytes(size_bytes);
    };
    Report report;
    report.add("folder", index_cache.directory.string());
    report.add("bytes", format_size(index_bytes));
    report.add("limit", format_size(index_cache.max_size_bytes));
    report.add("remote_bytes", format_size(remote_cache.get_size_bytes()));
    report.add("remote_limit", format_size(remote_cache.max_size_bytes));
    if (options.should_clear || freed_bytes > 0) report.add("freed", format_size(freed_bytes));
    report.add("entries", entries);
    report.print(options.prints_json);
    return ExitStatus::success;
}

}  // namespace cairn
