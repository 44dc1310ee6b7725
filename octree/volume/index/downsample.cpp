#include "octree/volume/index/downsample.h"

#include "octree/voxels/exposure.h"
#include "octree/voxels/stencil.h"

#include <tbb/parallel_for.h>

#include <unordered_set>

namespace cairn {
namespace {

constexpr VoxelBox child_offsets{Coord(0), Coord(1)};

/// The voxels of one leaf, unpacked.
template <typename Tree>
struct DenseLeaf {
    Tree::Mask active_mask;
    std::array<Voxel, Tree::Leaf::Shape::slot_count> values{};

    void set(unsigned slot, Voxel value) {
        active_mask.set(slot);
        values[slot] = value;
    }

    Tree::Leaf to_leaf() {
        std::size_t value_count = 0;
        active_mask.for_each([&](unsigned slot) { values[value_count++] = values[slot]; });
        return {active_mask, std::span(values).first(value_count)};
    }
};

/// Inserts `make_leaf(origin)` at each of `origins`. The leaves are computed in parallel.
template <typename Tree, typename LeafFactory>
void insert_leaves(Tree& tree, std::span<const Coord> origins, const LeafFactory& make_leaf) {
    std::vector<std::optional<typename Tree::Leaf>> leaves(origins.size());
    tbb::parallel_for(std::size_t{0}, origins.size(),
                      [&](std::size_t i) { leaves[i] = make_leaf(origins[i]).to_leaf(); });
    for (std::size_t i = 0; i < origins.size(); ++i) tree.insert_leaf(origins[i], std::move(*leaves[i]));
}

/// Accumulates the fine blocks of one coarse block.
class BlockAccumulator {
public:
    void add(Voxel block, bool is_next_to_air, bool is_exposed) {
        // Submerged blocks get a low weight; fully enclosed blocks matter only if there are no others.
        std::uint32_t weight = 1;
        if (is_opaque(block)) weight = is_exposed ? 1U << 12U : 1U << 6U;
        if (is_next_to_air) weight = get_opacity(block) << 10U;
        color_sum_ += unpack_rgb(block) * weight;
        weight_sum_ += weight;
        max_opacity_ = std::max(max_opacity_, get_opacity(block));
        full_count_ += is_full(block) ? 1U : 0U;
        full_opaque_count_ += is_full(block) && is_opaque(block) ? 1U : 0U;
    }

    Voxel get_result() const {
        const Voxel block = make_block(pack_rgb((color_sum_ + weight_sum_ / 2) / weight_sum_), max_opacity_);
        return (is_opaque(block) ? full_opaque_count_ : full_count_) == 8 ? block : block & ~full_bit;
    }

private:
    glm::uvec3 color_sum_{0};
    std::uint32_t weight_sum_ = 0;
    unsigned max_opacity_ = 0;
    unsigned full_count_ = 0;
    unsigned full_opaque_count_ = 0;
};

struct DensityAccumulator {
    double sum = 0;

    void add(Voxel voxel, bool /*is_next_to_air*/, bool /*is_exposed*/) { sum += get_density(voxel); }
    Voxel get_result() const { return make_scalar_voxel(static_cast<float>(sum / 8)); }
};

/// Fills the octant of `coarse_leaf` that corresponds to the fine leaf or tile at `origin`.
template <typename Accumulator, typename Tree>
void downsample_leaf(DenseLeaf<Tree>& coarse_leaf, typename Tree::Reader& reader, const Coord& origin) {
    using Shape = Tree::Leaf::Shape;
    using HalfShape = NodeShape<Shape::bits.x - 1, Shape::bits.y - 1, Shape::bits.z - 1>;
    const auto cell = reader.get_cell(origin);
    const auto set_coarse_voxel = [&](unsigned slot, Voxel value) {
        coarse_leaf.set(Shape::get_slot(origin / 2 + HalfShape::get_slot_coord(slot)), value);
    };
    for (unsigned slot = 0; cell.tile != nullptr && slot < HalfShape::slot_count; ++slot)
        set_coarse_voxel(slot, *cell.tile);
    if (cell.leaf == nullptr) return;

    typename Tree::Mask next_to_air_mask;
    typename Tree::Mask exposed_mask;
    if constexpr (std::is_same_v<Accumulator, BlockAccumulator>) {
        next_to_air_mask = compute_exposure(reader, origin, cell.get_active_mask(), is_visible).get_exposed_mask();
        exposed_mask = compute_exposure(reader, origin, cell.get_active_mask(), is_opaque).get_exposed_mask();
    }
    BitMask<HalfShape::slot_count> occupied_mask;
    std::array<Accumulator, HalfShape::slot_count> accumulators{};
    cell.leaf->for_each([&](unsigned slot, Voxel value) {
        const unsigned coarse_slot = HalfShape::get_slot(Shape::get_slot_coord(slot) >> 1);
        occupied_mask.set(coarse_slot);
        accumulators[coarse_slot].add(value, next_to_air_mask.test(slot), exposed_mask.test(slot));
    });
    occupied_mask.for_each([&](unsigned slot) { set_coarse_voxel(slot, accumulators[slot].get_result()); });
}

template <typename Accumulator, typename Tree>
Tree halve_resolution(const Tree& fine_tree) {
    using Leaf = Tree::Leaf;
    Tree coarse_tree;
    std::unordered_set<Coord, CoordHash> visited_origins;
    std::vector<Coord> origins;
    const auto collect_origin = [&](const Coord& origin, const auto&) {
        if (const Coord coarse_origin = get_node_origin<Leaf>(origin >> 1);
            visited_origins.insert(coarse_origin).second)
            origins.push_back(coarse_origin);
    };
    const auto on_tile = [&](const VoxelBox& tile, Voxel value) {
        Coord(tile.size()) == Leaf::span ? collect_origin(tile.min, value)
                                         : coarse_tree.fill(tile.to_coarse_grid(Coord(1)), value);
    };
    fine_tree.visit(VoxelBox::make_unbounded(), on_tile, collect_origin);
    insert_leaves(coarse_tree, origins, [&](const Coord& origin) {
        DenseLeaf<Tree> leaf;
        auto reader = fine_tree.make_reader();
        child_offsets.for_each([&](const Coord& child_offset) {
            downsample_leaf<Accumulator>(leaf, reader, origin * 2 + child_offset * Leaf::span);
        });
        return leaf;
    });
    coarse_tree.prune();  // Merges the halved tiles, which would otherwise be eight times as many as necessary.
    return coarse_tree;
}

/// Converts the interior of a level set to blocks whose color encodes the surface normal.
template <typename Tree>
Tree convert_interior_to_blocks(const Tree& distances, float band_width) {
    const Voxel interior_block = make_normal_block({});
    Tree blocks;
    std::vector<Coord> origins;
    const auto on_tile = [&](const VoxelBox& tile, Voxel value) {
        if (is_inside(value)) blocks.fill(tile, interior_block);
    };
    distances.visit(VoxelBox::make_unbounded(), on_tile,
                    [&](const Coord& origin, const auto&) { origins.push_back(origin); });
    insert_leaves(blocks, origins, [&](const Coord& origin) {
        auto reader = distances.make_reader();
        DenseLeaf<Tree> leaf{reader.get_cell(origin).make_mask(is_inside)};
        leaf.values.fill(interior_block);
        const auto exposed_mask = compute_exposure(reader, origin, leaf.active_mask, is_inside).get_exposed_mask();
        if (exposed_mask.none()) return leaf;
        Stencil stencil(distances, make_scalar_voxel(band_width));
        stencil.load_leaf(origin, false);
        exposed_mask.for_each([&](unsigned slot) {
            const auto get_distance = [&, neighbors = stencil.get_neighborhood(slot)](int x, int y, int z) {
                return std::min(band_width, std::max(-band_width, decode_scalar(neighbors(x, y, z))));
            };
            const glm::dvec3 gradient(get_distance(1, 0, 0) - get_distance(-1, 0, 0),
                                      get_distance(0, 1, 0) - get_distance(0, -1, 0),
                                      get_distance(0, 0, 1) - get_distance(0, 0, -1));
            // The surface may intersect the voxel, so the block is not full.
            leaf.values[slot] =
                make_normal_block(gradient == glm::dvec3(0) ? gradient : glm::normalize(gradient)) & ~full_bit;
        });
        return leaf;
    });
    return blocks;
}

}  // namespace

template <typename Tree>
Tree downsample_tree(const Tree& fine_tree, VolumeKind kind, int level, float band_width) {
    if (kind == VolumeKind::fog) return halve_resolution<DensityAccumulator>(fine_tree);
    return kind == VolumeKind::surface && level == 0
               ? halve_resolution<BlockAccumulator>(convert_interior_to_blocks(fine_tree, band_width))
               : halve_resolution<BlockAccumulator>(fine_tree);
}

template VolumeTree downsample_tree(const VolumeTree&, VolumeKind, int, float);
template LandscapeTree downsample_tree(const LandscapeTree&, VolumeKind, int, float);

}  // namespace cairn
