#include "loaders/formats/voxels/vox/vox.h"

#include "loaders/formats/voxels/vox/vox_scene.h"

#include <bitset>
#include <unordered_set>

namespace cairn {
namespace {

// A scene graph can instance a node many times, so a small file can describe an unbounded scene.
constexpr int max_nesting_depth = 256;
constexpr std::size_t max_node_visits = 4'000'000;
constexpr std::uint64_t max_instanced_voxels = 2'000'000'000;

/// An isolated voxel allocates a whole leaf, and an isolated model whole branches. The MagicaVoxel world spans 2,048
/// cubes of edge `cube_edge`.
constexpr std::uint64_t max_instanced_leaves = 4'000'000;
constexpr std::size_t max_cube_count = 4096;
constexpr double cube_edge = 128;

struct ModelInstance {
    const VoxScene::Model* model = nullptr;
    glm::dmat3 rotation{1};
    glm::dvec3 translation{0};
};

std::uint64_t count_leaves(const VoxScene::Model& model) {
    using Cells = NodeShape<5, 5, 5>;
    std::bitset<Cells::slot_count> occupied_cells;
    for (std::size_t byte_offset = 0; byte_offset < model.voxels.size(); byte_offset += 4)
        occupied_cells.set(Cells::get_slot(Coord(model.voxels.at<glm::u8vec3>(byte_offset)) >> 3));
    return occupied_cells.count();
}

/// Throws if `instances` would need far more memory than any real scene.
void check_scene_limits(std::span<const ModelInstance> instances, const VoxScene& scene) {
    std::vector<std::uint64_t> model_leaf_counts(scene.models.size());
    std::ranges::transform(scene.models, model_leaf_counts.begin(), count_leaves);
    std::uint64_t voxel_count = 0;
    std::uint64_t leaf_count = 0;
    std::unordered_set<Coord, CoordHash> occupied_cubes;
    for (const ModelInstance& instance : instances) {
        voxel_count += instance.model->voxels.size() / 4;
        leaf_count += model_leaf_counts[static_cast<std::size_t>(instance.model - scene.models.data())];
        if (voxel_count > max_instanced_voxels) {
            throw_error(DiagnosticCode::limit_exceeded, "MagicaVoxel scene instances at least {} voxels (maximum {})",
                        voxel_count, max_instanced_voxels);
        }
        if (leaf_count > max_instanced_leaves) {
            throw_error(DiagnosticCode::limit_exceeded,
                        "MagicaVoxel scene occupies at least {} leaves of 8x8x8 voxels (maximum {})", leaf_count,
                        max_instanced_leaves);
        }
        if (!(glm::length(instance.translation) < max_voxel_coord)) {
            throw_error(DiagnosticCode::limit_exceeded,
                        "MagicaVoxel model translation is {} voxels from the origin (maximum {})",
                        glm::length(instance.translation), max_voxel_coord);
        }
        occupied_cubes.insert(glm::floor(instance.translation / cube_edge));
        if (occupied_cubes.size() > max_cube_count) {
            throw_error(DiagnosticCode::limit_exceeded,
                        "MagicaVoxel models occupy at least {} cubes of edge length {} (maximum {})",
                        occupied_cubes.size(), cube_edge, max_cube_count);
        }
    }
}

struct SceneGraphVisitor {
    const VoxScene& scene;
    std::vector<ModelInstance> instances{};
    std::size_t visit_count = 0;

    void visit(int node_id, ModelInstance instance, int depth) {
        if (depth > max_nesting_depth) {
            throw_error(DiagnosticCode::limit_exceeded,
                        "MagicaVoxel scene graph has a cycle, or node {} exceeds the maximum depth of {}", node_id,
                        max_nesting_depth);
        }
        if (++visit_count > max_node_visits) {
            throw_error(DiagnosticCode::limit_exceeded,
                        "MagicaVoxel scene graph expands to more than the maximum of {} nodes", max_node_visits);
        }
        const auto node_it = scene.nodes.find(node_id);
        if (node_it == scene.nodes.end()) {
            throw_error(DiagnosticCode::corrupt_data, "invalid MagicaVoxel scene graph: referenced node {} is missing",
                        node_id);
        }
        const VoxScene::Node& node = node_it->second;
        if (node.is_hidden || scene.hidden_layers.contains(node.layer_id)) return;
        instance.translation += instance.rotation * node.translation;
        instance.rotation *= node.rotation;
        for (const int child_id : node.child_ids) visit(child_id, instance, depth + 1);
        if (node.model_index == -1) return;

        if (static_cast<std::size_t>(node.model_index) >= scene.models.size()) {
            throw_error(DiagnosticCode::corrupt_data,
                        "invalid MagicaVoxel shape node {}: model index is {}, but the file has {} models", node_id,
                        node.model_index, scene.models.size());
        }
        instance.model = &scene.models[static_cast<std::size_t>(node.model_index)];
        instance.translation -= instance.rotation * glm::dvec3(instance.model->size / 2);
        instances.push_back(instance);
    }
};

std::vector<ModelInstance> collect_instances(const VoxScene& scene) {
    SceneGraphVisitor visitor{scene};
    if (!scene.nodes.empty()) visitor.visit(0, {}, 0);
    for (std::size_t i = 0; scene.nodes.empty() && i < scene.models.size() && (i == 0 || !scene.is_animation); ++i) {
        visitor.instances.push_back({&scene.models[i]});
    }
    check_scene_limits(visitor.instances, scene);
    return std::move(visitor.instances);
}

void write_instance(const ModelInstance& instance, const VoxScene& scene, VolumeTree::Writer& writer) {
    const Coord origin(glm::floor(instance.rotation * glm::dvec3(0.5) + instance.translation));
    const std::array<Coord, 3> axes{instance.rotation[0], instance.rotation[1], instance.rotation[2]};
    const Bytes& voxels = instance.model->voxels;
    for (std::size_t byte_offset = 0; byte_offset < voxels.size(); byte_offset += 4) {
        const glm::ivec4 voxel = load_unaligned<glm::u8vec4>(voxels.data() + byte_offset);
        if (voxel.w == 0) continue;
        writer.set(origin + axes[0] * voxel.x + axes[1] * voxel.y + axes[2] * voxel.z,
                   scene.palette[static_cast<std::size_t>(voxel.w)]);
    }
}

bool is_vox(const Bytes& header_bytes) {
    return header_bytes.as_text().starts_with("VOX ") &&
           (header_bytes.size() < 8 || header_bytes.at<std::uint16_t>(6) == 0);
}

VoxelReader open_vox(const VoxelOpenContext& context) {
    const Input& input = *context.files.front().input;
    const VoxScene scene = parse_vox(input.read(ByteRange{0, input.size()}));
    VolumeTree voxels;
    auto writer = voxels.make_writer();
    for (const ModelInstance& instance : collect_instances(scene)) {
        context.task.throw_if_cancelled();
        write_instance(instance, scene, writer);
    }
    voxels.prune();
    return make_in_memory_reader("vox", {}, {std::move(voxels)});
}

}  // namespace

Format make_vox_format() {
    return {"MagicaVoxel", "", "*.vox", "application/x-magicavoxel", is_vox, RawVoxelsOpener{open_vox}};
}

}  // namespace cairn
