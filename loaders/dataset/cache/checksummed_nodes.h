#pragma once

#include "octree/index/indexed_tree.h"

namespace cairn {

// Cache entries are not synced to disk, so a power loss can leave holes in them. Each node is followed by its checksum.

class ChecksummedNodeWriter final : public RawNodeWriter {
public:
    using RawNodeWriter::RawNodeWriter;

    ByteRange write(const Bytes& records) override;
};

/// On a checksum mismatch, the returned function removes `entry_path` and throws `CorruptCacheError`.
NodeReadFunction make_checksummed_node_reader(FileHandle file, std::filesystem::path entry_path);

}  // namespace cairn
