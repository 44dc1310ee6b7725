#include "octree/volume/mesh/voxel_content.h"

#include "octree/voxels/voxel_faces.h"

#include <algorithm>

namespace cairn {

bool VoxelContent::satisfies_options(const DecodeOptions& options) const {
    return block_->applied_clip == get_effective_clip(block_->local_to_world, options.clip);
}

void VoxelContent::update_summary(const NodeKey& key, TreeSummary& summary) const {
    if (key.level == 0 && !block_->applied_clip.is_set()) summary.statistics.set_height_samples(block_->opaque.points);
}

ElementLocation VoxelContent::locate_element(const PointBlock& block, std::uint32_t index) const {
    const Faces& faces = &block == &block_->opaque.points ? block_->opaque : block_->translucent;
    const auto face_group =
        static_cast<unsigned>(std::ranges::upper_bound(faces.group_starts, index) - faces.group_starts.begin() - 1);
    const glm::dvec3 face_center = (faces.get_corner(0, index) + faces.get_corner(1, index) +
                                    faces.get_corner(2, index) + faces.get_corner(3, index)) /
                                   4.0;
    return {faces.local_to_world * glm::dvec4(face_center, 1),
            glm::floor(face_center - glm::dvec3(get_face_normal(face_group % 6)) * 0.5)};
}

}  // namespace cairn
