#pragma once

#include "octree/query/clip.h"
#include "octree/volume/brick.h"

namespace cairn {

/// Erases the voxels whose centers `clip` rejects, which exposes the interior. The cut surface differs slightly between
/// levels, so `full_bit` is cleared on the blocks next to it.
void clip_brick(Brick& brick, bool has_blocks, const glm::dmat4& local_to_world, const Clip& clip);

}  // namespace cairn
