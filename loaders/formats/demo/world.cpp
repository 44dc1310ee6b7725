#include "loaders/formats/demo/world.h"

#include "loaders/formats/demo/block_column.h"

namespace cairn {
namespace {

using LeafShape = BrickTree::Leaf::Shape;

constexpr int root_level = 8;
constexpr std::uint32_t world_levels_per_page = 3;
static_assert(brick_edge << root_level == world_size);

/// The block columns of one vertical stack of leaves, clipped to the brick.
struct LeafStack {
    std::array<BlockColumn, 64> columns{};
    int rock_top = std::numeric_limits<int>::max();
    int max_height = 0;

    LeafStack(const VoxelBox& footprint, const Coord& corner, int level) {
        footprint.for_each([&](const Coord& coord) {
            const BlockColumn& column = columns[LeafShape::get_slot(coord)] =
                BlockColumn::generate(corner + coord, level);
            rock_top = std::min(rock_top, column.ground_height - BlockColumn::soil_depth);
            max_height = std::max(max_height, column.get_height());
        });
    }

    /// `box` is the intersection of one leaf with the brick.
    void write_leaf(const VoxelBox& box, int base_z, BrickTree& voxels) const {
        // Rock continues below z = 0 so that the underside of the world is not drawn.
        if (base_z + box.max.z < std::max(rock_top, 0)) {
            voxels.fill(box, BlockColumn::rock_block);
            return;
        }
        if (base_z + box.min.z >= max_height) return;
        BrickTree::Mask active_mask;
        std::array<Voxel, LeafShape::slot_count> values{};
        std::size_t active_count = 0;
        box.for_each([&](const Coord& coord) {
            values[active_count] = columns[LeafShape::get_slot(coord) % columns.size()].get_block(base_z + coord.z);
            if (values[active_count] == 0) return;
            active_mask.set(LeafShape::get_slot(coord));
            ++active_count;
        });
        voxels.insert_leaf(get_node_origin<BrickTree::Leaf>(box.min),
                           {active_mask, std::span(values).first(active_count)});
    }
};

class WorldSource final : public VoxelSource {
public:
    WorldSource(CloudInfo cloud_info, const VolumeInfo& volume) : VoxelSource(std::move(cloud_info), volume) {}

    std::vector<NodeRecord> get_initial_records() const override { return decode_page({}, {}); }
    DataLocation locate_page(const NodeRecord& /*node*/) const override { return {}; }
    DataLocation locate_content(const NodeRecord& /*node*/) const override { return {}; }

    std::vector<NodeRecord> decode_page(const NodeRecord& node, const Bytes& /*bytes*/) const override {
        std::vector<NodeRecord> records{{.key = node.key}};
        for (std::size_t i = 0; i < records.size(); ++i) {
            const NodeKey key = records[i].key;
            records[i].has_page = key.level == node.key.level + world_levels_per_page && get_child_mask(key) != 0;
            records[i].has_content = !records[i].has_page;
            estimate_cost(records[i]);
            for (unsigned octant = 0; octant < 8 && !records[i].has_page; ++octant) {
                if ((get_child_mask(key) >> octant & 1U) != 0) records.push_back({.key = key.get_child(octant)});
            }
        }
        return records;
    }

    Brick decode_brick(const NodeRecord& node, const Bytes& /*bytes*/) const override {
        Brick brick{{}, static_cast<std::uint8_t>(get_child_mask(node.key))};
        const Coord corner = get_volume().get_node_corner(node.key);
        const VoxelBox cells = Brick::padded_bounds.to_coarse_grid(LeafShape::bits);
        const auto get_cell_box = [](const Coord& cell) {
            return VoxelBox::from_origin_and_size(cell * LeafShape::size, LeafShape::size)
                .intersect(Brick::padded_bounds);
        };
        VoxelBox{{cells.min.x, cells.min.y, 0}, {cells.max.x, cells.max.y, 0}}.for_each([&](Coord cell) {
            VoxelBox footprint = get_cell_box(cell);
            footprint.max.z = 0;
            const LeafStack stack(footprint, corner, get_volume().get_level(node.key));
            for (cell.z = cells.min.z; cell.z <= cells.max.z; ++cell.z)
                stack.write_leaf(get_cell_box(cell), corner.z, brick.voxels);
        });
        return brick;
    }

private:
    unsigned get_child_mask(const NodeKey& key) const {
        constexpr unsigned lower_octants_mask = 0x55;
        const int level = get_volume().get_level(key);
        if (level == 0) return 0;
        return octant_edge_voxels << level < world_height ? 0xffU : lower_octants_mask;
    }
};

/// Samples one column in 65,536.
std::uint64_t estimate_block_count() {
    constexpr int step = 256;
    std::uint64_t block_count = 0;
    VoxelBox::from_origin_and_size(Coord(0), {world_size / step, world_size / step, 1})
        .for_each([&](const Coord& coord) {
            const BlockColumn column = BlockColumn::generate(coord * step + coord.y % 8 + Coord(coord.x % 8, 0, 0), 0);
            for (int z = 0; z < column.get_height(); ++z) block_count += column.get_block(z) != 0 ? 1U : 0U;
        });
    return block_count * step * step;
}

}  // namespace

VoxelSourcePtr open_world_demo() {
    CloudInfo cloud_info;
    cloud_info.name = "World (demo)";
    cloud_info.format = "demo";
    VolumeInfo volume;
    volume.totals = {estimate_block_count(),
                     VoxelBox::from_origin_and_size(Coord(0), {world_size, world_size, world_height})};
    for (const glm::dvec3& corner : to_continuous_box(volume.totals.box).get_corners())
        volume.outline.emplace_back(corner);
    volume.is_count_estimated = true;
    volume.depth = root_level;
    return std::make_shared<const WorldSource>(std::move(cloud_info), volume);
}

}  // namespace cairn
