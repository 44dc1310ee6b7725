#pragma once

#include "renderer/gl/objects.h"

#include <map>
#include <memory>
#include <optional>

namespace cairn {

/// One large GL buffer from which ranges of 32-bit words are allocated.
class GpuBufferArena {
public:
    /// Frees its range on destruction. Must be destroyed before `arena`.
    struct Allocation {
        GpuBufferArena& arena;
        std::uint32_t word_offset;
        std::uint32_t word_count;

        Allocation(GpuBufferArena& arena, std::uint32_t word_offset, std::uint32_t word_count)
            : arena(arena), word_offset(word_offset), word_count(word_count) {}
        Allocation(const Allocation&) = delete;
        Allocation& operator=(const Allocation&) = delete;
        ~Allocation() { arena.deallocate(word_offset, word_count); }
    };

    explicit GpuBufferArena(std::uint32_t capacity_words);

    /// Returns nullptr if no free range has `word_count` words.
    std::unique_ptr<Allocation> allocate(std::uint32_t word_count);

    GLuint get_buffer() const { return buffer_.get_name(); }
    std::uint32_t get_capacity_words() const { return capacity_words_; }
    bool is_unused() const { return free_ranges_.size() == 1 && free_ranges_.begin()->second == capacity_words_; }

private:
    void deallocate(std::uint32_t word_offset, std::uint32_t word_count);

    GlBuffer buffer_;
    std::uint32_t capacity_words_;
    std::map<std::uint32_t, std::uint32_t> free_ranges_;  ///< Maps word offset to word count.
};

}  // namespace cairn
