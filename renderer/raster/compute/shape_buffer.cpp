#include "renderer/raster/compute/shape_buffer.h"

namespace cairn {

std::vector<std::uint32_t> ShapeBuffer::upload_shapes(std::span<const DrawItem> items, GLuint binding) {
    // The capacity for the shapes of one frame, multiplied by this factor, lasts for many frames of changes.
    constexpr std::size_t capacity_factor = 2;
    constexpr std::size_t min_capacity = std::size_t{1} << 20U;

    std::size_t total_count = 0;
    std::size_t missing_count = 0;
    for (const DrawItem& item : items) {
        if (!item.shapes) continue;
        total_count += item.block->count;
        if (!offsets_.contains(item.shapes)) missing_count += item.block->count;
    }
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, binding, buffer_.get_name());
    if (used_count_ + missing_count >= capacity_) {
        capacity_ = std::max(capacity_factor * total_count, min_capacity);
        used_count_ = 0;
        offsets_.clear();
        glBufferData(GL_SHADER_STORAGE_BUFFER, static_cast<GLsizeiptr>(capacity_ * sizeof(PointShape)), nullptr,
                     GL_STATIC_DRAW);
    }
    std::vector<std::uint32_t> item_offsets(items.size(), no_shapes);
    for (std::size_t i = 0; i < items.size(); ++i) {
        if (!items[i].shapes) continue;
        const auto [entry, is_new] = offsets_.try_emplace(items[i].shapes, static_cast<std::uint32_t>(used_count_));
        item_offsets[i] = entry->second;
        if (!is_new) continue;
        glBufferSubData(GL_SHADER_STORAGE_BUFFER, static_cast<GLintptr>(used_count_ * sizeof(PointShape)),
                        static_cast<GLsizeiptr>(items[i].block->count * sizeof(PointShape)),
                        items[i].shapes->shapes.data());
        used_count_ += items[i].block->count;
    }
    return item_offsets;
}

}  // namespace cairn
