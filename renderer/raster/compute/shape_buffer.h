#pragma once

#include "renderer/gl/objects.h"
#include "renderer/raster/draw_list.h"

#include <map>

namespace cairn {

/// Stores point shapes on the GPU. Only blocks that are large on screen have shapes, so the pixel count bounds their
/// number. New shapes are appended, and the buffer is reset when it is full.
class ShapeBuffer {
public:
    static constexpr std::uint32_t no_shapes = ~0U;

    /// Binds the buffer to the shader storage `binding`. Returns the word offset of each item's shapes, or `no_shapes`.
    std::vector<std::uint32_t> upload_shapes(std::span<const DrawItem> items, GLuint binding);

private:
    GlBuffer buffer_;
    std::size_t capacity_ = 0;  ///< In shapes.
    std::size_t used_count_ = 0;
    std::map<std::weak_ptr<const BlockShapes>, std::uint32_t, std::owner_less<>> offsets_;
};

}  // namespace cairn
