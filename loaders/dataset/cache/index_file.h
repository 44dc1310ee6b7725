#pragma once

#include "octree/index/indexer.h"
#include "octree/platform/file_handle.h"

namespace cairn {

// Entry layout: node records, CBOR metadata, then a footer with the size and checksum of the metadata.

/// Writes the metadata and footer at `offset`, the end of the node records. `version` identifies the state of the
/// input.
void write_index(const OctreeIndex& index, const std::string& version, const FileHandle& file, std::uint64_t offset);

struct StoredIndex {
    OctreeIndex index;
    std::string version;
};

/// Returns nullopt if the entry is corrupt or was written by a different release.
std::optional<StoredIndex> read_index(const FileHandle& file);

}  // namespace cairn
