#include "loaders/dataset/cache/index_cache.h"

#include "loaders/dataset/cache/checksummed_nodes.h"
#include "loaders/dataset/cache/index_file.h"
#include "loaders/formats/voxels/cvox/cvox.h"
#include "loaders/io/codec/checksum.h"
#include "loaders/io/output/staged_output.h"

#include <algorithm>

namespace cairn {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view entry_extension = ".cairn-index";

/// Increment the number whenever a change to a reader or to the levels of detail changes the content of entries.
constexpr std::string_view voxel_writer_version = "Cairn " CAIRN_VERSION ", voxels 4";

fs::path get_entry_path(const fs::path& directory, const CacheKey& key) {
    return directory / fmt::format("{:016x}{}", compute_xxh3(key.source_id), entry_extension);
}

std::uint64_t compute_fingerprint(const CacheKey& key) {
    return compute_xxh3(key.version + std::string(voxel_writer_version));
}

void create_cache_directory(const fs::path& directory) {
    std::error_code error;
    create_directories(directory, error);
    if (error) {
        throw_diagnostic(
            {DiagnosticCode::unavailable,
             fmt::format("cannot create the cache directory ({}); choose another with --cache-dir", error.message()),
             directory.string()});
    }
}

void commit_entry(const StagedOutput& staged_output, const fs::path& entry_path) {
    std::error_code ignored_error;
    // On some file systems, renaming over an existing file blocks on a disk flush.
    remove(entry_path, ignored_error);
    rename(staged_output.get_path(), entry_path, ignored_error);
}

CachedCvox open_voxel_entry(FileHandle file, const fs::path& entry_path) {
    return open_cached_cvox(std::move(file), make_corruption_handler(entry_path));
}

}  // namespace

std::string IndexCache::read_entry_name(const fs::path& entry_path) {
    try {
        FileHandle file = FileHandle::open_read_only(entry_path);
        if (is_cvox(file.read(ByteRange{0, 8})))
            return open_voxel_entry(std::move(file), entry_path).source->get_info().name;
        const std::optional<StoredIndex> stored_index = read_index(file);
        return stored_index ? stored_index->index.info.name : "";
    } catch (const std::runtime_error&) {
        return "";
    }
}

PointSourcePtr IndexCache::find(const CacheKey& key) const {
    try {
        FileHandle file = FileHandle::open_read_only(get_entry_path(directory, key));
        std::optional<StoredIndex> stored_index = read_index(file);
        if (!stored_index || stored_index->version != key.version) return nullptr;
        mark_entry_used(get_entry_path(directory, key));
        return make_indexed_tree(std::move(stored_index->index),
                                 make_checksummed_node_reader(std::move(file), get_entry_path(directory, key)));
    } catch (const std::runtime_error&) {
        return nullptr;
    }
}

PointSourcePtr IndexCache::build(const PointReader& reader, IndexOptions options, const TaskContext& task,
                                 const std::function<std::optional<CacheKey>()>& get_final_key) const {
    create_cache_directory(directory);
    const std::uint64_t estimated_bytes = reader.get_description().estimated_point_count * reader.get_layout().stride;
    trim(estimated_bytes <= max_size_bytes ? max_size_bytes - estimated_bytes : max_size_bytes);
    const std::uint64_t required_bytes = estimate_peak_disk_bytes(reader);
    const std::uint64_t shortfall_bytes = required_bytes - std::min(required_bytes, space(directory).available);
    if (const std::uint64_t cached_bytes = get_total_bytes(list_entries());
        shortfall_bytes > 0 && shortfall_bytes <= cached_bytes)
        trim(cached_bytes - shortfall_bytes);
    require_disk_space(directory, required_bytes);

    const StagedOutput staged_output(directory / "new");
    FileHandle file = FileHandle::create_private(staged_output.get_path());
    ChecksummedNodeWriter writer(file);
    options.spill_directory = directory;
    OctreeIndex index = build_index(reader, writer, options, task);

    const std::optional<CacheKey> key = get_final_key();
    if (key && writer.size() <= max_size_bytes) {
        write_index(index, key->version, file, writer.size());
        commit_entry(staged_output, get_entry_path(directory, *key));
        trim(max_size_bytes);
    }
    return make_indexed_tree(std::move(index),
                             make_checksummed_node_reader(std::move(file), key ? get_entry_path(directory, *key) : ""));
}

VoxelSourcePtr IndexCache::find_voxels(const CacheKey& key) const {
    try {
        const fs::path entry_path = get_entry_path(directory, key);
        CachedCvox stored_index = open_voxel_entry(FileHandle::open_read_only(entry_path), entry_path);
        if (stored_index.fingerprint != compute_fingerprint(key)) return nullptr;
        mark_entry_used(entry_path);
        return std::move(stored_index.source);
    } catch (const std::runtime_error&) {
        return nullptr;
    }
}

VoxelSourcePtr IndexCache::build_voxels(const PyramidFactory& make_pyramid, const std::optional<CacheKey>& key,
                                        const std::function<bool()>& is_complete) const {
    create_cache_directory(directory);
    const StagedOutput staged_output(directory / "new");
    FileHandle file = FileHandle::create_private(staged_output.get_path());
    const bool is_within_limit =
        write_cvox(make_pyramid, file, key ? compute_fingerprint(*key) : 0).size_bytes <= max_size_bytes;
    const fs::path entry_path = key && is_within_limit && is_complete() ? get_entry_path(directory, *key) : "";
    if (!entry_path.empty()) commit_entry(staged_output, entry_path);
    trim(max_size_bytes);
    return open_voxel_entry(std::move(file), entry_path).source;
}

std::vector<CacheEntry> IndexCache::list_entries() const {
    return list_cache_entries(directory, entry_extension);
}

std::uint64_t IndexCache::trim(std::uint64_t target_bytes) const {
    StagedOutput::remove_abandoned(directory);
    return evict_least_recently_used(list_entries(), target_bytes);
}

}  // namespace cairn
