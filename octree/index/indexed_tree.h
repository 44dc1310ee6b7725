#pragma once

#include "octree/cloud/point_source.h"
#include "octree/index/indexer.h"
#include "octree/platform/file_handle.h"

namespace cairn {

/// Appends node records to a file without encoding them.
class RawNodeWriter : public NodeWriter {
public:
    explicit RawNodeWriter(const FileHandle& file) : file_(&file) {}

    void begin(const TreeInfo& /*info*/) override {}
    ByteRange write(const Bytes& records) override { return append(records, {}); }
    std::uint64_t size() const { return size_; }

protected:
    /// Writes `records` followed by `trailer`. The returned range covers only `records`.
    ByteRange append(const Bytes& records, std::span<const std::byte> trailer);

private:
    const FileHandle* file_;
    std::atomic<std::uint64_t> size_ = 0;
};

/// Reads the records that a `NodeWriter` stored in a byte range. Called on worker threads.
using NodeReadFunction = std::function<Bytes(const ByteRange&)>;

PointSourcePtr make_indexed_tree(OctreeIndex index, NodeReadFunction read_node);

/// `options.spill_directory` should be empty.
PointSourcePtr build_in_memory_index(const PointReader& reader, const IndexOptions& options, const TaskContext& task);

}  // namespace cairn
