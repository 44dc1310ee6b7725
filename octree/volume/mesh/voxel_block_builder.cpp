#include "octree/volume/mesh/voxel_block_builder.h"

#include "octree/volume/mesh/quads.h"

#include <glm/ext/matrix_transform.hpp>

namespace cairn {
namespace {

constexpr int grid_bits = 20;

/// The optical depth of a cube that contains all voxels of the volume at their mean density.
constexpr double default_optical_depth = 4;

std::uint32_t pack_corner(const glm::vec3& corner) {
    const glm::ivec3 quantized_corner((corner + 1.0F) * float{Faces::corner_steps} + 0.5F);
    return static_cast<std::uint32_t>(quantized_corner.x | quantized_corner.y << 10 | quantized_corner.z << 20);
}

/// Sets the grid of `faces.points`, and returns the transform from voxel coordinates to that grid.
glm::mat4 initialize_grid(Faces& faces, const glm::dmat4& local_to_world) {
    const Box box = OrientedBox::from_box(to_continuous_box(Brick::padded_bounds), local_to_world).get_bounds();
    const QuantizationGrid grid{box.min, box.size() * std::ldexp(1.0, -grid_bits), grid_bits};
    faces.points.grid = grid;
    return glm::translate(glm::scale(glm::dmat4(1), 1.0 / grid.step), -grid.origin) * local_to_world;
}

void write_quad(Faces& faces, std::size_t index, const Quad& quad, const glm::mat4& local_to_grid, bool is_mirrored) {
    const float mean_light = (quad.light.x + quad.light.y + quad.light.z + quad.light.w) / 4;
    const glm::ivec4 shades(glm::min(quad.light * (Faces::neutral_shade / mean_light) + 0.5F, 255.0F));
    // Choose the diagonal that avoids the outlying corner, so that the light interpolates evenly.
    const unsigned corner_rotation = quad.light.x + quad.light.z < quad.light.y + quad.light.w ? 1 : 0;
    for (unsigned i = 0; i < 4; ++i) {
        const unsigned source_corner = ((is_mirrored ? 4 - i : i) + corner_rotation) % 4;
        faces.corners[i][index] = pack_corner(quad.corners[source_corner]);
        faces.shades[index] |= static_cast<std::uint32_t>(shades[static_cast<int>(source_corner)]) << 8 * i;
    }
    const glm::vec3 center = (quad.corners[0] + quad.corners[1] + quad.corners[2] + quad.corners[3]) * 0.25F;
    const glm::ivec3 cell(local_to_grid * glm::vec4(center, 1));
    PointBlock& points = faces.points;
    for (int axis = 0; axis < 3; ++axis) points.cells[static_cast<std::size_t>(axis)][index] = cell[axis];
    points.display_values.rgb[index] = apply_light(quad.block | full_bit, mean_light);
    points.brightness[index] = static_cast<std::uint8_t>(mean_light * PointBlock::full_brightness);
}

Faces build_faces(const QuadLists& quad_lists, const glm::dmat4& local_to_world) {
    Faces faces;
    faces.local_to_world = local_to_world;
    for (std::size_t i = 0; i < quad_lists.size(); ++i) {
        faces.group_starts[i + 1] = faces.group_starts[i] + static_cast<std::uint32_t>(quad_lists[i].size());
    }
    PointBlock& points = faces.points;
    points.resize(faces.group_starts.back());
    points.display_values.name = rgb_attribute;
    points.display_values.rgb.resize(points.count);
    points.brightness.resize(points.count);
    faces.shades.resize(points.cells[0].size());
    for (std::vector<std::uint32_t>& corner : faces.corners) corner.resize(faces.shades.size());

    const glm::mat4 local_to_grid = initialize_grid(faces, local_to_world);
    const bool is_mirrored = glm::determinant(local_to_world) < 0;
    for (std::size_t index = 0; const std::vector<Quad>& list : quad_lists) {
        for (const Quad& quad : list) write_quad(faces, index++, quad, local_to_grid, is_mirrored);
    }
    points.compute_chunk_bounds();
    for (const ChunkBounds& chunk : points.chunk_bounds) {
        points.bounds.expand({points.grid.to_world(chunk.min), points.grid.to_world(chunk.max)});
    }
    return faces;
}

Fog build_fog(const BrickTree& densities, const VoxelTotals& volume_totals, int level) {
    Fog fog;
    float peak_density = 0;
    const auto for_each_box = [&](const VoxelBox& box, const auto& visit) {
        densities.for_each(box, visit, [&](const Coord& voxel, Voxel value) { visit({voxel, voxel}, value); });
    };
    for (unsigned octant = 0; octant < 8; ++octant) {
        const VoxelBox box = get_octant_box(octant);
        VoxelBox occupied_bounds;
        // Interpolation extends fog by half a voxel into the next octant. At coarse levels, that would be a visible
        // artifact.
        const int fade_margin = level == 0 ? 1 : 0;
        const VoxelBox influence_box = box.with_margin(fade_margin);
        for_each_box(box.with_margin(1), [&](const VoxelBox& voxels, Voxel value) {
            if (get_density(value) > 0 && !voxels.intersect(influence_box).empty()) occupied_bounds.expand(voxels);
            peak_density = std::max(peak_density, get_density(value));
        });
        if (occupied_bounds.empty()) continue;
        fog.octant_bounds[octant] = occupied_bounds.with_margin(fade_margin).intersect(box);
        fog.box.expand(fog.octant_bounds[octant].with_margin(1));
    }
    if (fog.box.empty() || !(volume_totals.density_sum > 0 && volume_totals.peak_density > 0)) return {};

    fog.texels.resize(fog.box.get_voxel_count());
    for_each_box(fog.box, [&](const VoxelBox& voxels, Voxel value) {
        const auto texel = static_cast<std::uint8_t>(std::lround(255 * std::sqrt(get_density(value) / peak_density)));
        voxels.for_each([&, box = fog.box, texels = fog.texels.data()](const Coord& coord) {
            texels[box.get_linear_index(coord)] = texel;
        });
    });
    const auto voxel_count = static_cast<double>(volume_totals.count);
    const double relative_optical_depth =
        volume_totals.density_sum / voxel_count / volume_totals.peak_density * std::cbrt(voxel_count);
    fog.relative_peak_density = peak_density / volume_totals.peak_density;
    fog.extinction = static_cast<float>(std::ldexp(default_optical_depth / relative_optical_depth, level));
    return fog;
}

/// Returns the value of the cube at `corner` if it consists of equal tiles. Otherwise appends its largest uniform
/// subcubes to `tiles` and returns nullptr.
const Voxel* find_tiles(BrickTree::Reader& reader, const Coord& corner, int edge_length, std::vector<VoxelBox>& tiles) {
    if (edge_length == BrickTree::Leaf::span.x) return reader.get_cell(corner).tile;
    const auto get_child_corner = [&](unsigned i) {
        return corner + NodeShape<1, 1, 1>::get_slot_coord(i) * (edge_length / 2);
    };
    std::array<const Voxel*, 8> values{};
    for (unsigned i = 0; i < 8; ++i) values[i] = find_tiles(reader, get_child_corner(i), edge_length / 2, tiles);
    if (std::ranges::all_of(values, [&](const Voxel* value) { return value != nullptr && *value == *values[0]; }))
        return values[0];
    for (unsigned i = 0; i < 8; ++i) {
        if (values[i] != nullptr)
            tiles.push_back(VoxelBox::from_origin_and_size(get_child_corner(i), Coord(edge_length / 2)));
    }
    return nullptr;
}

}  // namespace

VoxelBlock build_voxel_block(const Brick& brick, const VolumeInfo& volume, int level,
                             const glm::dmat4& local_to_world) {
    VoxelBlock block;
    block.local_to_world = local_to_world;
    auto reader = brick.voxels.make_reader();
    if (find_tiles(reader, Coord(0), brick_edge, block.tiles) != nullptr) block.tiles.push_back(Brick::core);
    if (volume.kind == VolumeKind::fog) {
        block.fog = build_fog(brick.voxels, volume.totals, level);
        return block;
    }
    const DaylightModel lighting(block.local_to_world);
    const bool is_surface = volume.kind == VolumeKind::surface;
    const bool has_distances = has_float_values(volume.kind, level);
    const BlockShading block_shading = level == 0 ? BlockShading::cubes : BlockShading::softened;
    const BrickQuads quads =
        has_distances ? build_surface_quads(brick.voxels, volume.band_width, lighting)
                      : build_block_quads(brick.voxels, is_surface ? BlockShading::smooth : block_shading, lighting);
    block.opaque = build_faces(quads.opaque, block.local_to_world);
    block.translucent = build_faces(quads.translucent, block.local_to_world);
    block.opaque.is_axis_aligned = !has_distances;
    return block;
}

}  // namespace cairn
