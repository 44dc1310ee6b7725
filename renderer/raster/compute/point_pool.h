#pragma once

#include "octree/core/frame_cache.h"
#include "renderer/raster/compute/gpu_buffer_arena.h"
#include "renderer/raster/draw_list.h"

#include <list>

namespace cairn {

/// A block on the GPU: four arrays of one 32-bit word per point. The first three hold 10 bits of each axis, most
/// significant first, so a block that is small on screen needs only one or two of them. The fourth holds the colors.
struct PooledBlock {
    std::unique_ptr<GpuBufferArena::Allocation> allocation;  ///< nullptr until uploaded.
    glm::ivec3 min_cell{0};
    int bit_count = 0;  ///< Bits per axis for cells relative to `min_cell`.
    std::weak_ptr<const std::vector<Rgb>> colors;
};

/// Stores the drawn blocks in a few large GPU buffers.
class PointPool {
public:
    struct ResidentBlocks {
        std::vector<const PooledBlock*> blocks;  ///< One per draw item; nullptr if not resident.
        bool is_up_to_date = true;               ///< False if uploads were deferred to the next frame.
    };

    PointPool();

    /// Uploads the missing blocks of `list` in priority order until GPU memory is full. Throws `std::bad_alloc` in that
    /// case, unless `list.is_interactive`. The result is valid until the next call.
    ResidentBlocks upload_blocks(const DrawList& list);

    /// Includes a margin for fragmentation. Returns 0 if the driver does not report its memory size.
    std::uint64_t get_point_capacity() const { return memory_limit_bytes_ / 19; }

private:
    std::unique_ptr<GpuBufferArena::Allocation> allocate_words(std::uint32_t word_count);

    std::uint64_t memory_limit_bytes_;
    std::uint64_t arena_limit_bytes_ = 0;
    GlBuffer staging_buffer_;
    std::list<GpuBufferArena> arenas_;
    FrameCache<PooledBlock> blocks_;  ///< Must be destroyed before `arenas_`.
};

}  // namespace cairn
