#pragma once

#include "loaders/formats/voxels/cvox/cvox_writer.h"
#include "loaders/io/cache/cache_entry.h"
#include "octree/cloud/point_source.h"
#include "octree/index/indexer.h"

namespace cairn {

struct CacheKey {
    std::string source_id;  ///< Identifies the source files. There is one entry per `source_id`.
    /// Identifies the state of the source files. An entry with a different `version` is never used.
    std::string version;
};

/// Persistent cache of indexes of large raw files. Entries are created atomically, and an open entry stays readable
/// after it is replaced or removed, so any number of processes can share `directory`.
struct IndexCache {
    std::filesystem::path directory;
    std::uint64_t max_size_bytes = std::uint64_t{50} << 30U;

    /// Returns nullptr if there is no valid entry for `key`.
    PointSourcePtr find(const CacheKey& key) const;

    /// Indexes `reader`. The result is cached if `get_final_key`, called after indexing, returns a key and the size is
    /// at most `max_size_bytes`.
    PointSourcePtr build(const PointReader& reader, IndexOptions options, const TaskContext& task,
                         const std::function<std::optional<CacheKey>()>& get_final_key) const;

    /// Voxel counterparts of `find` and `build`. Entries are .cvox files. `is_complete` is called after indexing.
    VoxelSourcePtr find_voxels(const CacheKey& key) const;
    VoxelSourcePtr build_voxels(const PyramidFactory& make_pyramid, const std::optional<CacheKey>& key,
                                const std::function<bool()>& is_complete) const;

    /// Returns the entries, most recently used first.
    std::vector<CacheEntry> list_entries() const;

    /// Returns the name of the point cloud or volume in `entry_path`, or an empty string if the entry is invalid.
    static std::string read_entry_name(const std::filesystem::path& entry_path);

    /// Evicts the least recently used entries until the total size is at most `target_bytes`, and removes staging
    /// directories of killed processes. Returns the number of bytes freed.
    std::uint64_t trim(std::uint64_t target_bytes) const;
};

}  // namespace cairn
