#pragma once

#include "loaders/dataset/cache/index_cache.h"
#include "loaders/dataset/open/dataset.h"
#include "octree/stream/tree_reader.h"

namespace cairn {

/// Returns one reader for all points of `dataset`. Files that fail to open or are incompatible become diagnostics of
/// the reader; if no file remains, throws the first. `make_node_filter`, if set, selects the nodes of each octree.
PointReaderPtr open_point_reader(const Dataset& dataset, const ReadOptions& options, const TaskContext& task,
                                 const std::function<BoxPredicate(const TreeInfo&)>& make_node_filter = nullptr);

/// Returns nullopt if a change to one of the files could not be detected.
std::optional<CacheKey> make_cache_key(const Dataset& dataset, const ReadOptions& options);

struct LoadOptions {
    ReadOptions read_options;
    IndexCache cache;
    /// Larger point data is indexed into the cache instead of in memory.
    std::uint64_t max_in_memory_bytes = std::uint64_t{96} << 20U;
    /// How layers that are opened with these options are displayed. If unset, it is detected.
    std::optional<UpAxis> up_axis{};
};

/// Returns `dataset` with its raw files replaced by their index, if one is cached.
Dataset with_cached_index(const Dataset& dataset, const LoadOptions& options);

/// Rethrows `error` as the reason why `dataset` could not be indexed.
[[noreturn]] void throw_indexing_error(const Dataset& dataset, const Error& error);

/// Returns the tree of `dataset`, or an index of its raw files, either cached or newly built. While a large dataset is
/// indexed, `on_overview`, if set, receives a series of small preview trees on an arbitrary thread.
TreeSourcePtr open_tree(const Dataset& dataset, const LoadOptions& options, const TaskContext& task,
                        const std::function<void(TreeSourcePtr)>& on_overview = nullptr);

}  // namespace cairn
