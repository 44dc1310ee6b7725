#pragma once

#include "octree/reader/point_reader.h"
#include "octree/tree/tree_source.h"

#include <filesystem>

namespace cairn {

/// Stores the nodes that the indexer produces.
class NodeWriter {
public:
    virtual ~NodeWriter() = default;

    /// Called once, after the entire input has been read and before the first `write`.
    virtual void begin(const TreeInfo& info) = 0;

    /// Stores `records`, which use the reader's layout, and returns their byte range. Called concurrently.
    virtual ByteRange write(const Bytes& records) = 0;
};

struct OctreeIndex {
    TreeInfo info;  ///< The point count and bounds are exact.
    RecordLayout layout;
    std::vector<NodeRecord> nodes;  ///< The non-empty nodes, in unspecified order.
};

struct IndexOptions {
    /// Directory for temporary files, which total the size of the input records. If empty, the files are memory-backed.
    std::filesystem::path spill_directory{};
    /// Called during reading with progressively denser samples of the entire input.
    std::function<void(Bytes records)> on_overview{};
    /// The maximum size that one thread sorts in memory. 0 derives the limit from the thread count.
    std::size_t max_bucket_bytes = 0;
};

/// Estimates the peak disk usage of indexing, assuming that the nodes are as large as the records of `reader`.
std::uint64_t estimate_peak_disk_bytes(const PointReader& reader);

/// Sorts the points of `reader` into an octree whose inner nodes hold a uniform sample. Uses all cores and bounded
/// memory. Each record is stored unmodified in exactly one node.
OctreeIndex build_index(const PointReader& reader, NodeWriter& writer, const IndexOptions& options,
                        const TaskContext& task);

}  // namespace cairn
