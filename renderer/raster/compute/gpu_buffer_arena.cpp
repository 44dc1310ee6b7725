#include "renderer/raster/compute/gpu_buffer_arena.h"

#include <algorithm>

namespace cairn {

GpuBufferArena::GpuBufferArena(std::uint32_t capacity_words)
    : capacity_words_(capacity_words), free_ranges_{{0, capacity_words}} {
    glBindBuffer(GL_SHADER_STORAGE_BUFFER, get_buffer());
    glBufferData(GL_SHADER_STORAGE_BUFFER, GLsizeiptr{4} * capacity_words, nullptr, GL_STATIC_COPY);
    if (glGetError() == GL_OUT_OF_MEMORY) throw std::bad_alloc();
}

std::unique_ptr<GpuBufferArena::Allocation> GpuBufferArena::allocate(std::uint32_t word_count) {
    const auto free_range =
        std::ranges::find_if(free_ranges_, [&](const auto& entry) { return entry.second >= word_count; });
    if (free_range == free_ranges_.end()) return nullptr;
    const std::uint32_t word_offset = free_range->first + (free_range->second -= word_count);
    if (free_range->second == 0) free_ranges_.erase(free_range);
    return std::make_unique<Allocation>(*this, word_offset, word_count);
}

void GpuBufferArena::deallocate(std::uint32_t word_offset, std::uint32_t word_count) {
    if (const auto following_range = free_ranges_.extract(word_offset + word_count))
        word_count += following_range.mapped();
    const auto next_range = free_ranges_.lower_bound(word_offset);
    if (next_range != free_ranges_.begin() &&
        std::prev(next_range)->first + std::prev(next_range)->second == word_offset) {
        std::prev(next_range)->second += word_count;
    } else {
        free_ranges_.emplace(word_offset, word_count);
    }
}

}  // namespace cairn
