#pragma once

#include "octree/volume/voxel_reader.h"

namespace cairn {

/// Finds the extreme corners of a volume in many directions. They bound the volume more tightly than its bounding box.
class OutlineBuilder {
public:
    OutlineBuilder();

    /// Adds the voxels within `chunk.core`.
    void add(const VoxelChunk& chunk);
    void add(std::span<const Coord> corners);

    std::vector<Coord> get_corners() const;

private:
    struct SupportPoint {
        glm::i64vec3 direction{};
        std::int64_t max_projection = std::numeric_limits<std::int64_t>::min();
        Coord corner{};

        /// Returns the corner of `box` that is farthest along `direction`.
        Coord get_farthest_corner(const VoxelBox& box) const;
        std::int64_t project_point(const Coord& point) const {
            return direction.x * point.x + direction.y * point.y + direction.z * point.z;
        }
        void add_candidate(const Coord& point);
    };

    template <typename Tree>
    void add(const Tree& tree, const VoxelBox& core);

    std::vector<SupportPoint> support_points_;
};

}  // namespace cairn
