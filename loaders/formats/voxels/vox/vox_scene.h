#pragma once

#include "octree/core/bytes.h"
#include "octree/volume/voxel.h"
#include "octree/voxels/coord.h"

#include <glm/mat3x3.hpp>

#include <array>
#include <map>
#include <set>
#include <vector>

namespace cairn {

/// The models, scene graph and palette of a MagicaVoxel file.
struct VoxScene {
    struct Model {
        Coord size{};
        Bytes voxels;  ///< Four bytes per voxel: x, y, z and color index.
    };

    /// A transform, group or shape node.
    struct Node {
        glm::dmat3 rotation{1};
        glm::dvec3 translation{0};
        bool is_hidden = false;
        int layer_id = -1;
        std::vector<int> child_ids;
        int model_index = -1;
    };

    std::vector<Model> models;
    bool is_animation = false;
    std::map<int, Node> nodes;
    std::set<int> hidden_layers;
    std::array<Voxel, 256> palette{};  ///< Indexed by color index.
};

VoxScene parse_vox(const Bytes& file);

}  // namespace cairn
