#include "octree/volume/source/voxel_centers.h"

#include <glm/ext/matrix_transform.hpp>

namespace cairn {
namespace {

constexpr std::size_t max_batch_records = 1 << 15;
constexpr std::uint64_t max_untested_voxel_count = 512;

#pragma pack(push, 1)
struct VoxelRecord {
    std::array<double, 3> position;
    Voxel value;
};
#pragma pack(pop)

struct VoxelCenterEmitter {
    const VolumeInfo& volume;
    glm::dmat4 transform;
    const std::function<bool(const Box&)>& should_include;
    const RecordSink& sink;
    std::vector<VoxelRecord> records{};

    void add_box(const VoxelBox& box, Voxel value) {
        if (volume.kind == VolumeKind::surface && value == interior_sentinel) return;
        if (box.get_voxel_count() > max_untested_voxel_count) {
            if (should_include(OrientedBox::from_box(to_continuous_box(box), transform).get_bounds()))
                add_halves(box, value);
            return;
        }
        box.for_each([&](const Coord& voxel) {
            const glm::dvec3 center = transform * glm::dvec4(glm::dvec3(voxel) + 0.5, 1);
            records.push_back({{center.x, center.y, center.z}, value});
        });
        if (records.size() >= max_batch_records) flush();
    }

    void add_halves(const VoxelBox& box, Voxel value) {
        const glm::i64vec3 size = box.size();
        int axis = size.y > size.x ? 1 : 0;
        if (size.z > size[axis]) axis = 2;
        VoxelBox lower_half = box;
        VoxelBox upper_half = box;
        upper_half.min[axis] += static_cast<int>(size[axis] / 2);
        lower_half.max[axis] = upper_half.min[axis] - 1;
        add_box(lower_half, value);
        add_box(upper_half, value);
    }

    void flush() {
        sink(std::as_bytes(std::span(records)));
        records.clear();
    }
};

}  // namespace

RecordLayout make_voxel_center_layout(const VolumeInfo& volume) {
    RecordLayout layout;
    for (const char* axis : {"x", "y", "z"}) layout.append({axis, ScalarType::float64});
    if (volume.kind != VolumeKind::blocks) {
        layout.append({volume.kind == VolumeKind::fog ? "density" : "distance", ScalarType::float32});
    } else if (volume.has_color) {
        for (const char* channel : {"red", "green", "blue", "opacity"}) layout.append({channel});
    }
    layout.stride = sizeof(VoxelRecord);
    return layout;
}

void emit_voxel_centers(const Brick& brick, const VolumeInfo& volume, const NodeKey& key, int level,
                        const std::function<bool(const Box&)>& should_include, const RecordSink& sink) {
    VoxelCenterEmitter emitter{volume, glm::scale(volume.transform, glm::dvec3(1 << level)), should_include, sink};
    const int level_difference = volume.get_level(key) - level;
    const auto add_voxels = [&, corner = volume.get_node_corner(key)](const VoxelBox& voxels, Voxel value) {
        emitter.add_box(voxels.with_offset(corner).to_fine_grid(level_difference),
                        volume.kind == VolumeKind::blocks ? value | full_bit : value);
    };
    for (const VoxelBox& octant :
         level_difference == 0 ? std::vector{Brick::core} : get_exact_octants(brick, volume, key)) {
        brick.voxels.for_each(octant, add_voxels,
                              [&](const Coord& voxel, Voxel value) { add_voxels({voxel, voxel}, value); });
    }
    emitter.flush();
}

}  // namespace cairn
