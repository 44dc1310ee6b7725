#include "renderer/raster/compute/point_pool.h"

#include <tbb/parallel_for_each.h>

#include <bit>

namespace cairn {
namespace {

constexpr std::uint64_t min_arena_bytes = std::uint64_t{16} << 20U;
constexpr std::uint64_t max_arena_bytes = std::uint64_t{1} << 30U;

/// Upload limit per interactive frame, and per flush otherwise.
constexpr std::uint64_t max_upload_words = std::uint64_t{4} << 20U;

/// Returns 80% of the free video memory in bytes, leaving the remainder for framebuffers and other processes, or 0 if
/// unknown.
std::uint64_t query_usable_video_memory() {
    std::array<GLint, 4> kilobytes{};
    if (GLAD_GL_NVX_gpu_memory_info != 0) {
        glGetIntegerv(GL_GPU_MEMORY_INFO_CURRENT_AVAILABLE_VIDMEM_NVX, kilobytes.data());
    } else if (GLAD_GL_ATI_meminfo != 0) {
        glGetIntegerv(GL_VBO_FREE_MEMORY_ATI, kilobytes.data());
    }
    // Integrated GPUs report only a small fraction of the memory that they can use.
    const std::uint64_t size_bytes = static_cast<std::uint64_t>(std::max(kilobytes[0], 0)) * 1024;
    return size_bytes == 0 ? 0 : std::max(size_bytes / 5 * 4, max_arena_bytes / 2);
}

struct PendingUpload {
    const DrawItem* item;
    PooledBlock* pooled_block;
    bool has_positions;
    std::vector<std::uint32_t> positions{};

    void pack_positions() {
        const PointBlock& block = *item->block;
        ChunkBounds bounds = block.chunk_bounds.front();
        for (const ChunkBounds& chunk : block.chunk_bounds)
            bounds = {glm::min(bounds.min, chunk.min), glm::max(bounds.max, chunk.max)};
        const glm::uvec3 extent = bounds.max - bounds.min;
        pooled_block->min_cell = bounds.min;
        pooled_block->bit_count = static_cast<int>(std::bit_width(extent.x | extent.y | extent.z));
        positions.resize(std::size_t{3} * block.count);
        for (std::size_t word_index = 0; word_index < 3; ++word_index) {
            const auto extract_field = [left_shift = static_cast<unsigned>(31 - pooled_block->bit_count),
                                        right_shift = 21 - 10 * word_index](std::int32_t offset) {
                return static_cast<std::uint32_t>(offset) << left_shift >> right_shift & 1023U;
            };
            const auto& [x, y, z] = block.cells;
            std::uint32_t* output = &positions[word_index * block.count];
            for (std::size_t i = 0, count = block.count; i < count; ++i) {
                output[i] = extract_field(x[i] - bounds.min.x) | extract_field(y[i] - bounds.min.y) << 10U |
                            extract_field(z[i] - bounds.min.z) << 20U;
            }
        }
    }

    /// Copies through the staging buffer bound to GL_COPY_READ_BUFFER, because drivers move buffers written by the CPU
    /// out of video memory.
    void upload() const {
        const auto write_words = [&](std::uint32_t word_offset, std::span<const std::uint32_t> data) {
            const auto size_bytes = static_cast<GLsizeiptr>(data.size_bytes());
            glBufferData(GL_COPY_READ_BUFFER, size_bytes, data.data(), GL_STREAM_DRAW);
            glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, 0,
                                GLintptr{4} * (pooled_block->allocation->word_offset + word_offset), size_bytes);
        };
        glBindBuffer(GL_COPY_WRITE_BUFFER, pooled_block->allocation->arena.get_buffer());
        if (has_positions) write_words(0, positions);
        write_words(3 * item->block->count, *item->colors);
    }
};

void flush_uploads(std::vector<PendingUpload> uploads) {
    tbb::parallel_for_each(uploads, [](PendingUpload& pending_upload) {
        if (pending_upload.has_positions) pending_upload.pack_positions();
    });
    std::ranges::for_each(uploads, &PendingUpload::upload);
}

}  // namespace

PointPool::PointPool() : memory_limit_bytes_(query_usable_video_memory()) {
    GLint64 max_storage_block_bytes = 0;
    glGetInteger64v(GL_MAX_SHADER_STORAGE_BLOCK_SIZE, &max_storage_block_bytes);
    arena_limit_bytes_ =
        std::clamp(static_cast<std::uint64_t>(max_storage_block_bytes), min_arena_bytes, max_arena_bytes);
}

PointPool::ResidentBlocks PointPool::upload_blocks(const DrawList& list) {
    // If the memory limit is known, blocks are evicted only when their memory is needed.
    blocks_.end_frame(memory_limit_bytes_ > 0 ? ~0U : 600);
    arenas_.remove_if([](const GpuBufferArena& arena) { return arena.is_unused(); });
    std::vector<PooledBlock*> requested_blocks(list.items.size());
    std::ranges::transform(list.items, requested_blocks.begin(),
                           [&](const DrawItem& item) { return &blocks_.get_or_create(item.block); });

    glBindBuffer(GL_COPY_READ_BUFFER, staging_buffer_.get_name());
    ResidentBlocks resident_blocks;
    std::vector<PendingUpload> uploads;
    std::uint64_t word_count = 0;
    bool is_full = false;
    for (std::size_t i = 0; i < requested_blocks.size(); ++i) {
        const DrawItem& item = list.items[i];
        PooledBlock& pooled_block = *requested_blocks[i];
        if (item.block->count == 0 || (pooled_block.allocation && pooled_block.colors.lock() == item.colors)) continue;
        if (word_count >= max_upload_words) {
            resident_blocks.is_up_to_date = !list.is_interactive;
            if (list.is_interactive) break;
            flush_uploads(std::exchange(uploads, {}));
            word_count = 0;
        }
        const bool is_new = !pooled_block.allocation;
        if (is_new && !is_full) pooled_block.allocation = allocate_words(4 * item.block->count);
        is_full = is_full || !pooled_block.allocation;
        if (is_full && !list.is_interactive) throw std::bad_alloc();
        if (!pooled_block.allocation) continue;
        uploads.push_back({&item, &pooled_block, is_new});
        pooled_block.colors = item.colors;
        word_count += std::uint64_t{item.block->count} * (is_new ? 4 : 1);
    }
    flush_uploads(std::move(uploads));
    for (const PooledBlock* pooled_block : requested_blocks)
        resident_blocks.blocks.push_back(pooled_block->allocation ? pooled_block : nullptr);
    return resident_blocks;
}

std::unique_ptr<GpuBufferArena::Allocation> PointPool::allocate_words(std::uint32_t word_count) {
    const auto allocate_from_existing_arenas = [&]() -> std::unique_ptr<GpuBufferArena::Allocation> {
        for (GpuBufferArena& arena : arenas_) {
            if (auto allocation = arena.allocate(word_count)) return allocation;
        }
        return nullptr;
    };
    if (auto allocation = allocate_from_existing_arenas()) return allocation;
    std::uint64_t reserved_bytes = 0;
    for (const GpuBufferArena& arena : arenas_) reserved_bytes += std::uint64_t{4} * arena.get_capacity_words();
    std::uint64_t size_bytes =
        std::clamp(3 * reserved_bytes + std::uint64_t{4} * word_count, min_arena_bytes, arena_limit_bytes_);
    if (memory_limit_bytes_ > 0) size_bytes = std::min(size_bytes, memory_limit_bytes_ - reserved_bytes);
    if (size_bytes / 4 >= word_count)
        return arenas_.emplace_back(static_cast<std::uint32_t>(size_bytes / 4)).allocate(word_count);
    blocks_.evict_unused(1);  // A frame has up to two draw lists.
    return allocate_from_existing_arenas();
}

}  // namespace cairn
