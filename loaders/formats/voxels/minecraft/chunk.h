#pragma once

#include "loaders/formats/voxels/minecraft/nbt.h"
#include "octree/volume/voxel_reader.h"

#include <glm/vec2.hpp>

#include <atomic>

namespace cairn {

inline constexpr int chunk_edge_blocks = 16;

/// Decompresses the chunks of one region. Throws once the total output exceeds `max_region_bytes`. Thread-safe.
class ChunkDecompressor {
public:
    /// `compression_method` is a compression ID of the region format.
    Bytes decompress(unsigned compression_method, const Bytes& compressed_bytes);

private:
    static constexpr std::int64_t max_region_bytes = std::int64_t{512} << 20U;

    std::atomic<std::int64_t> remaining_bytes_ = max_region_bytes;
};

/// Returns the position in chunks along Minecraft's x and z. Throws if `chunk` predates version 1.18.
glm::ivec2 read_chunk_position(const NbtValue& chunk);

/// Returns the (origin, leaf) pairs of the `chunk` at `position`.
std::vector<std::pair<Coord, LandscapeTree::Leaf>> decode_chunk_leaves(const NbtValue& chunk,
                                                                       const glm::ivec2& position);

}  // namespace cairn
