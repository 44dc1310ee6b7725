#pragma once

#include "octree/voxels/coord.h"

#include <glm/mat4x4.hpp>

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

// OpenVDB is confined to one source file because its headers are slow to compile.
namespace cairn::test {

/// Wraps an OpenVDB tree as the reference implementation for tests.
class ReferenceTree {
public:
    ReferenceTree();
    ~ReferenceTree();

    /// A `value` of nullopt deactivates the voxels in `box`.
    void fill(const VoxelBox& box, std::optional<float> value);
    void prune();

    std::optional<float> find(const Coord& voxel) const;
    std::uint64_t count_active_voxels() const;

private:
    struct Tree;

    std::unique_ptr<Tree> tree_;
};

struct VdbGrid {
    enum class Type : std::uint8_t { fog, level_set, unclassified, color, flags };

    std::string name = "density";
    Type type = Type::fog;
    VoxelBox box{};
    /// Called for each voxel of `box`. A level set is active where the absolute value is below 3, and other grid types
    /// where it is nonzero. Color grids store the value in the red channel.
    std::function<float(const glm::vec3&)> get_value{};
    VoxelBox tile{};  ///< Filled with the value 1.
    glm::dmat4 transform{1};
    bool save_as_half = false;
    bool is_frustum = false;
};

enum class VdbCompression : std::uint8_t { blosc, zip, none, stream };

/// Returns `path`.
std::string write_vdb(const std::string& path, const std::vector<VdbGrid>& grids,
                      VdbCompression compression = VdbCompression::blosc);

}  // namespace cairn::test
