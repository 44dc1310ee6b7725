#include "octree/volume/mesh/quads.h"

#include "octree/core/octant.h"
#include "octree/volume/mesh/voxel_block.h"
#include "octree/voxels/exposure.h"
#include "octree/voxels/stencil.h"

#include <glm/matrix.hpp>

namespace cairn {
namespace {

using Shape = BrickTree::Leaf::Shape;
using Mask = BrickTree::Mask;
using Neighborhood = Stencil<BrickTree>::Neighborhood;

constexpr Voxel surface_color = make_block(0xb4c6d6);

/// Indexed by the number of occluding blocks among the three around a corner.
constexpr std::array occlusion_factors{1.0F, 0.8F, 0.66F, 0.54F};

/// Calls `visit(origin, octant)` for each non-empty leaf-sized cell of the brick core.
template <typename Visit>
void for_each_cell(const BrickTree& tree, const Visit& visit) {
    const auto on_cell = [&](const Coord& origin) {
        const glm::uvec3 octant_bits(origin / octant_edge_voxels);
        visit(origin, encode_octant(octant_bits));
    };
    const auto on_tile = [&](const VoxelBox& tile, Voxel) {
        tile.intersect(Brick::core).to_coarse_grid(Shape::bits).for_each([&](const Coord& cell_coord) {
            on_cell(cell_coord * Shape::size);
        });
    };
    tree.visit(Brick::core, on_tile, [&](const Coord& origin, const auto&) { on_cell(origin); });
}

/// Returns the mask of the voxels in the cell at `origin` whose neighbor on `side` is in another octant.
Mask get_octant_boundary_mask(const Coord& origin, unsigned side) {
    const int boundary_coord = origin[get_face_axis(side)] + (side % 2 == 0 ? 0 : Shape::size[get_face_axis(side)]);
    return boundary_coord % octant_edge_voxels == 0 ? boundary_masks<Shape>[side] : Mask{};
}

/// Returns the corners of the voxel face on `side`; each coordinate is 0 or 1.
const std::array<Coord, 4>& get_face_corners(unsigned side) {
    static constexpr std::array<std::array<Coord, 4>, 6> corners{{
        {{{0, 0, 0}, {0, 0, 1}, {0, 1, 1}, {0, 1, 0}}},
        {{{1, 0, 0}, {1, 1, 0}, {1, 1, 1}, {1, 0, 1}}},
        {{{0, 0, 0}, {1, 0, 0}, {1, 0, 1}, {0, 0, 1}}},
        {{{0, 1, 0}, {0, 1, 1}, {1, 1, 1}, {1, 1, 0}}},
        {{{0, 0, 0}, {0, 1, 0}, {1, 1, 0}, {1, 0, 0}}},
        {{{0, 0, 1}, {1, 0, 1}, {1, 1, 1}, {0, 1, 1}}},
    }};
    return corners[side];
}

class BlockMesher {
public:
    BlockMesher(const BrickTree& blocks, BlockShading shading, const DaylightModel& lighting)
        : reader_(blocks.make_reader()), stencil_(blocks, 0), shading_(shading), lighting_(lighting) {
        for (unsigned side = 0; side < 6; ++side) side_light_[side] = lighting.compute_light(get_face_normal(side));
    }

    /// Adds the faces of the blocks in `block_mask` whose neighbor does not satisfy `is_occluder`.
    template <typename OcclusionPredicate>
    void add_faces(const Coord& origin, const Mask& block_mask, const OcclusionPredicate& is_occluder,
                   std::span<std::vector<Quad>> quads_by_side) {
        if (block_mask.none()) return;
        const auto conservative_exposure = compute_exposure(
            reader_, origin, block_mask, [&](Voxel block) { return is_full(block) && is_occluder(block); });
        if (conservative_exposure.get_exposed_mask().none()) return;
        const auto exposure = compute_exposure(reader_, origin, block_mask, is_occluder);
        if (std::exchange(stencil_origin_, origin) != origin) stencil_.load_leaf(origin);
        for (unsigned side = 0; side < 6; ++side) {
            (exposure.face_masks[side] |
             (conservative_exposure.face_masks[side] & get_octant_boundary_mask(origin, side)))
                .for_each([&](unsigned slot) {
                    quads_by_side[side].push_back(make_quad(origin, slot, side, exposure.face_masks[side].test(slot)));
                });
        }
    }

private:
    Quad make_quad(const Coord& origin, unsigned slot, unsigned side, bool is_exposed) const {
        const Neighborhood neighbors = stencil_.get_neighborhood(slot);
        const std::array<Coord, 4>& corners = get_face_corners(side);
        Quad quad{.block = neighbors(0, 0, 0)};
        for (std::size_t i = 0; i < 4; ++i) quad.corners[i] = origin + Shape::get_slot_coord(slot) + corners[i];
        if (shading_ == BlockShading::smooth) {
            // The normals of the two sides of a thin wall cancel, and a clipped block has no normal. In those cases,
            // estimate the normal from the neighbors.
            const glm::vec3 normal = decode_normal(quad.block);
            quad.light = glm::vec4(lighting_.compute_light(
                glm::dot(normal, normal) > 0.01F
                    ? normal
                    : glm::vec3(estimate_normal(neighbors, side, is_exposed).outward_direction)));
            quad.block = surface_color;
        } else if (is_exposed && shading_ == BlockShading::softened && is_opaque(quad.block)) {
            quad.light = glm::vec4(compute_softened_light(neighbors, side));
        } else if (is_exposed) {
            quad.light = glm::vec4(side_light_[side]);
            for (int i = 0; i < 4 && is_opaque(quad.block); ++i) {
                quad.light[i] *= compute_occlusion(neighbors, side, corners[static_cast<std::size_t>(i)] * 2 - 1);
            }
        }
        return quad;
    }

    struct NormalEstimate {
        Coord outward_direction{0};  ///< Never zero.
        int open_count = 0;          ///< Non-opaque blocks among the 26 neighbors.
    };

    static NormalEstimate estimate_normal(const Neighborhood& neighbors, unsigned side, bool is_exposed) {
        NormalEstimate estimate{get_face_normal(side) * (is_exposed ? 2 : 0)};
        VoxelBox{Coord(-1), Coord(1)}.for_each([&](const Coord& offset) {
            const int is_open = is_opaque(neighbors(offset)) ? 0 : 1;
            estimate.outward_direction += offset * is_open;
            estimate.open_count += is_open;
        });
        if (estimate.outward_direction == Coord(0)) estimate.outward_direction = get_face_normal(side);
        return estimate;
    }

    float compute_softened_light(const Neighborhood& neighbors, unsigned side) const {
        const auto [outward_direction, open_count] = estimate_normal(neighbors, side, true);
        constexpr int flat_ground_open_count = 9;
        const float occluded_fraction =
            static_cast<float>(std::max(flat_ground_open_count - open_count, 0)) / flat_ground_open_count;
        return lighting_.compute_light(outward_direction) * (1 - 0.3F * occluded_fraction);
    }

    /// `diagonal` points from the block through the corner.
    static float compute_occlusion(const Neighborhood& neighbors, unsigned side, const Coord& diagonal) {
        const auto count_side_occluder = [&](int axis_offset) {
            Coord offset = diagonal;
            offset[(get_face_axis(side) + axis_offset) % 3] = 0;
            return is_opaque(neighbors(offset)) ? 1U : 0U;
        };
        const unsigned side_occluder_count = count_side_occluder(1) + count_side_occluder(2);
        return occlusion_factors[side_occluder_count +
                                 (side_occluder_count == 2 || is_opaque(neighbors(diagonal)) ? 1 : 0)];
    }

    BrickTree::Reader reader_;
    Stencil<BrickTree> stencil_;
    Coord stencil_origin_{1};
    BlockShading shading_;
    DaylightModel lighting_;
    std::array<float, 6> side_light_{};
};

bool has_outside_neighbor(const Neighborhood& neighbors) {
    bool is_any_outside = false;
    VoxelBox{Coord(-1), Coord(1)}.for_each(
        [&](const Coord& offset) { is_any_outside |= !is_inside(neighbors(offset)); });
    return is_any_outside;
}

struct SurfaceNetVertex {
    glm::vec3 offset{0};  ///< Relative to the voxel corner of this vertex.
    float light = 0;      ///< 0 if the surface does not cross the cell, as at the base of a skirt.
};

/// Computes the vertex from the eight voxels around `corner` of the center voxel of `neighbors`.
SurfaceNetVertex compute_net_vertex(const Neighborhood& neighbors, const Coord& corner, float band_width,
                                    const DaylightModel& lighting) {
    using Cube = NodeShape<1, 1, 1>;
    std::array<float, 8> distances{};
    for (unsigned i = 0; i < 8; ++i) {
        distances[i] = std::min(
            1.0F, std::max(-1.0F, decode_scalar(neighbors(corner - 1 + Cube::get_slot_coord(i))) / band_width));
    }
    glm::vec3 crossing_sum(0);
    float crossing_count = 0;
    for (unsigned i = 0; i < 8; ++i) {
        for (int axis = 0; axis < 3; ++axis) {
            const float next_distance = distances[i | 1U << static_cast<unsigned>(axis)];
            if ((distances[i] < 0) == (next_distance < 0)) continue;
            crossing_sum += glm::vec3(Cube::get_slot_coord(i));
            crossing_sum[axis] += distances[i] / (distances[i] - next_distance);
            ++crossing_count;
        }
    }
    if (crossing_count == 0) return {};
    const glm::vec3 position = crossing_sum / crossing_count;
    glm::vec3 gradient(0, 0, 1e-9F);
    for (unsigned i = 0; i < 8; ++i) {
        const glm::vec3 cell(Cube::get_slot_coord(i));
        const glm::vec3 weight = 1.0F - glm::abs(cell - position);
        gradient += distances[i] * (cell * 2.0F - 1.0F) * glm::vec3(weight.y, weight.z, weight.x) *
                    glm::vec3(weight.z, weight.x, weight.y);
    }
    return {position - 0.5F, lighting.compute_light(gradient)};
}

}  // namespace

DaylightModel::DaylightModel(const glm::dmat4& local_to_world)
    : normal_to_world_(glm::transpose(glm::inverse(glm::dmat3(local_to_world) / glm::length(local_to_world[0])))) {}

float DaylightModel::compute_light(const glm::vec3& normal) const {
    constexpr glm::vec3 fill_light_direction{0.8F, 0.6F, 0};
    // The gradient can be exactly zero at a saddle point.
    const glm::vec3 world_normal = normal_to_world_ * normal;
    const glm::vec3 unit_normal =
        std::isnormal(glm::length(world_normal)) ? glm::normalize(world_normal) : glm::vec3(0, 0, 1);
    return 0.6F + 0.13F * unit_normal.z + 0.348F * std::max(glm::dot(unit_normal, sun_direction), 0.0F) +
           0.13F * std::max(glm::dot(unit_normal, fill_light_direction), 0.0F);
}

BrickQuads build_block_quads(const BrickTree& blocks, BlockShading shading, const DaylightModel& lighting) {
    BrickQuads quads;
    BlockMesher mesher(blocks, shading, lighting);
    auto reader = blocks.make_reader();
    for_each_cell(blocks, [&](const Coord& origin, std::size_t octant) {
        const auto cell = reader.get_cell(origin);
        const Mask opaque_mask = cell.make_mask(is_opaque);
        mesher.add_faces(origin, opaque_mask, is_opaque, std::span(quads.opaque).subspan(6 * octant));
        mesher.add_faces(origin, cell.make_mask(is_visible) & ~opaque_mask, is_visible,
                         std::span(quads.translucent).subspan(6 * octant));
    });
    return quads;
}

BrickQuads build_surface_quads(const BrickTree& distances, float band_width, const DaylightModel& lighting) {
    BrickQuads quads;
    auto reader = distances.make_reader();
    Stencil stencil(distances, make_scalar_voxel(band_width));
    using Corners = NodeShape<4, 4, 4>;
    std::vector<SurfaceNetVertex> vertices(Corners::slot_count);
    for_each_cell(distances, [&](const Coord& origin, std::size_t octant) {
        const Mask inside_mask = reader.get_cell(origin).make_mask(is_inside);
        const auto exposure = compute_exposure(reader, origin, inside_mask, is_inside);
        if (inside_mask.none() || (exposure.get_exposed_mask().none() && reader.get_cell(origin).leaf == nullptr))
            return;
        stencil.load_leaf(origin);

        BitMask<Corners::slot_count> computed_mask;

        const auto add_quad = [&](unsigned side, unsigned slot) {
            Quad& quad = quads.opaque[6 * octant + side].emplace_back(Quad{.block = surface_color});
            for (std::size_t i = 0; const Coord& corner : get_face_corners(side)) {
                const unsigned corner_index = Corners::get_slot(Shape::get_slot_coord(slot) + corner);
                if (!computed_mask.test(corner_index)) {
                    vertices[corner_index] =
                        compute_net_vertex(stencil.get_neighborhood(slot), corner, band_width, lighting);
                }
                computed_mask.set(corner_index);
                quad.light[static_cast<int>(i)] = vertices[corner_index].light;
                quad.corners[i++] =
                    glm::vec3(origin + Corners::get_slot_coord(corner_index)) + vertices[corner_index].offset;
            }
            const float max_light = std::max({quad.light.x, quad.light.y, quad.light.z, quad.light.w});
            quad.light = glm::mix(quad.light, glm::vec4(max_light), glm::equal(quad.light, glm::vec4(0)));
            if (max_light == 0) quads.opaque[6 * octant + side].pop_back();
        };
        for (unsigned side = 0; side < 6; ++side) {
            (exposure.face_masks[side] | (inside_mask & get_octant_boundary_mask(origin, side)))
                .for_each([&](unsigned slot) {
                    if (exposure.face_masks[side].test(slot) || has_outside_neighbor(stencil.get_neighborhood(slot)))
                        add_quad(side, slot);
                });
        }
    });
    return quads;
}

}  // namespace cairn
