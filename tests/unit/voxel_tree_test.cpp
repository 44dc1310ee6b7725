#include "octree/voxels/exposure.h"
#include "octree/voxels/stencil.h"
#include "oracle/oracle.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <random>
#include <unordered_map>

namespace cairn::test {
namespace {

using ReferenceMap = std::unordered_map<Coord, float, CoordHash>;

template <typename Tree>
struct VoxelTreeTest : testing::Test {};

using Configurations = testing::Types<BasicVolumeTree<float>, BasicLandscapeTree<float>>;
TYPED_TEST_SUITE(VoxelTreeTest, Configurations);

std::optional<float> to_optional(const float* value) {
    return value != nullptr ? std::optional(*value) : std::nullopt;
}

std::optional<float> find_value(const ReferenceMap& map, const Coord& voxel) {
    const auto entry = map.find(voxel);
    return entry != map.end() ? std::optional(entry->second) : std::nullopt;
}

/// Generates coordinates near the corners of nodes of every size, both positive and negative.
class RandomGenerator {
public:
    explicit RandomGenerator(unsigned seed) : engine_(seed) {}

    int generate_int(int upper_bound) { return static_cast<int>(engine_() % static_cast<unsigned>(upper_bound)); }
    Coord generate_offset(int upper_bound) {
        return {generate_int(upper_bound), generate_int(upper_bound), generate_int(upper_bound)};
    }
    float generate_value() {
        return generate_int(3) == 0 ? static_cast<float>(generate_int(1000)) : static_cast<float>(generate_int(2));
    }

    Coord generate_coord() {
        constexpr std::array<Coord, 4> centers{
            {{0, 0, 0}, {-4096, 256, -128}, {8192, -4096, 4096}, {-2'000'000'000, 1 << 30, 7}}};
        return centers[static_cast<std::size_t>(generate_int(4))] + generate_offset(24) - 12;
    }

    /// Half of the returned boxes are aligned to leaf boundaries.
    VoxelBox generate_box(int max_size) {
        const VoxelBox unaligned_box = VoxelBox::from_origin_and_size(generate_coord(), generate_offset(max_size) + 1);
        return generate_int(2) == 0 ? unaligned_box : VoxelBox{unaligned_box.min & -16, unaligned_box.max | 15};
    }

private:
    std::mt19937 engine_;
};

/// Applies random edits to `tree` and calls `on_edit(box, value)` for each edit.
template <typename Tree, typename EditCallback>
void apply_random_edits(Tree& tree, RandomGenerator& generator, int max_box_size, const EditCallback& on_edit) {
    for (int iteration = 0; iteration < 8; ++iteration) {
        const VoxelBox box = generator.generate_box(max_box_size);
        const std::optional<float> value =
            generator.generate_int(3) == 0 ? std::nullopt : std::optional(generator.generate_value());
        value ? tree.fill(box, *value) : tree.erase(box);
        on_edit(box, value);
        if (generator.generate_int(2) == 0) tree.prune();
        auto writer = tree.make_writer();
        for (int remaining_count = generator.generate_int(200); remaining_count > 0; --remaining_count) {
            const Coord voxel = generator.generate_coord();
            const std::optional<float> voxel_value =
                generator.generate_int(4) == 0 ? std::nullopt : std::optional(generator.generate_value());
            voxel_value ? writer.set(voxel, *voxel_value) : writer.erase(voxel);
            on_edit({voxel, voxel}, voxel_value);
            RC_ASSERT(to_optional(writer.find(voxel)) == voxel_value);
        }
    }
    if (generator.generate_int(2) == 0) tree.prune();
}

template <typename Tree>
ReferenceMap edit_tree_and_reference(Tree& tree, RandomGenerator& generator) {
    ReferenceMap map;
    apply_random_edits(tree, generator, 10, [&](const VoxelBox& box, std::optional<float> value) {
        box.for_each([&](const Coord& voxel) { value ? void(map[voxel] = *value) : void(map.erase(voxel)); });
    });
    return map;
}

template <typename Tree>
ReferenceMap collect_voxels(const Tree& tree, const VoxelBox& box) {
    ReferenceMap voxels;
    const auto add_voxel = [&](const Coord& voxel, float value) { RC_ASSERT(voxels.emplace(voxel, value).second); };
    tree.for_each(
        box,
        [&](const VoxelBox& tile, float value) { tile.for_each([&](const Coord& voxel) { add_voxel(voxel, value); }); },
        add_voxel);
    return voxels;
}

TYPED_TEST(VoxelTreeTest, MatchesReferenceMap) {
    EXPECT_TRUE(rc::check([](unsigned seed) {
        RandomGenerator generator(seed);
        TypeParam tree;
        ReferenceMap map = edit_tree_and_reference(tree, generator);
        RC_ASSERT(bool(collect_voxels(tree, VoxelBox::make_unbounded()) == map));

        auto reader = tree.make_reader();
        for (int i = 0; i < 300; ++i) {
            const Coord voxel = generator.generate_coord();
            RC_ASSERT(to_optional(tree.find(voxel)) == find_value(map, voxel));
            RC_ASSERT(reader.find(voxel) == tree.find(voxel));
        }

        const VoxelBox query_box = generator.generate_box(20);
        std::erase_if(map, [&](const auto& entry) { return !query_box.contains(entry.first); });
        RC_ASSERT(bool(collect_voxels(tree, query_box) == map));
    }));
}

TYPED_TEST(VoxelTreeTest, MatchesOpenVdb) {
    EXPECT_TRUE(rc::check([](unsigned seed) {
        RandomGenerator generator(seed);
        TypeParam tree;
        ReferenceTree oracle;
        if (generator.generate_int(2) == 0) {
            // Creates tiles of every size for the edits to split.
            const VoxelBox large_box{{-4096, 0, -4096}, {127, 4095, 255}};
            tree.fill(large_box, 1);
            oracle.fill(large_box, 1);
        }
        apply_random_edits(tree, generator, 60,
                           [&](const VoxelBox& box, std::optional<float> value) { oracle.fill(box, value); });
        oracle.prune();

        std::uint64_t voxel_count = 0;
        std::uint64_t mismatch_count = 0;
        const auto check_voxel = [&](const Coord& voxel, float value) {
            mismatch_count += oracle.find(voxel) != value ? 1U : 0U;
        };
        const auto on_tile = [&](const VoxelBox& tile, float value) {
            voxel_count += tile.get_voxel_count() - 1;
            check_voxel(tile.max, value);
            ++voxel_count;
        };
        tree.for_each(VoxelBox::make_unbounded(), on_tile,
                      [&](const Coord& voxel, float value) { on_tile({voxel, voxel}, value); });
        RC_ASSERT(mismatch_count == 0U);
        RC_ASSERT(voxel_count == oracle.count_active_voxels());
    }));
}

TYPED_TEST(VoxelTreeTest, StencilAndExposureCrossNodeBoundaries) {
    EXPECT_TRUE(rc::check([](unsigned seed) {
        using Shape = typename TypeParam::Leaf::Shape;
        RandomGenerator generator(seed);
        TypeParam tree;
        const ReferenceMap map = edit_tree_and_reference(tree, generator);
        const Coord origin = get_node_origin<typename TypeParam::Leaf>(generator.generate_coord());
        const auto is_occluding = [](float value) { return value != 0; };
        auto reader = tree.make_reader();
        const auto exposure = compute_exposure(reader, origin, reader.get_cell(origin).get_active_mask(), is_occluding);
        Stencil stencil(tree, -1.0F);
        stencil.load_leaf(origin);
        for (unsigned slot = 0; slot < Shape::slot_count; ++slot) {
            const Coord voxel = origin + Shape::get_slot_coord(slot);
            const Coord neighbor_offset = generator.generate_offset(3) - 1;
            RC_ASSERT(stencil.get_neighborhood(slot)(neighbor_offset) ==
                      find_value(map, voxel + neighbor_offset).value_or(-1));
            for (unsigned face = 0; face < 6; ++face) {
                const bool is_exposed =
                    map.contains(voxel) && !is_occluding(find_value(map, voxel + get_face_normal(face)).value_or(0));
                RC_ASSERT(exposure.face_masks[face].test(slot) == is_exposed);
            }
        }
    }));
}

TYPED_TEST(VoxelTreeTest, SplitsTileOnWriteAndPrunesWhenUniform) {
    TypeParam tree;
    tree.fill(VoxelBox::from_origin_and_size(Coord(-4096), Coord(4096)), 7);
    const std::size_t uniform_memory_bytes = tree.get_memory_bytes();
    const Coord voxel(-1000, -2000, -3000);
    tree.make_writer().set(voxel, 7);
    EXPECT_EQ(tree.get_memory_bytes(), uniform_memory_bytes);
    tree.make_writer().set(voxel, 8);
    EXPECT_GT(tree.get_memory_bytes(), uniform_memory_bytes);
    EXPECT_EQ(*tree.find(voxel), 8);
    EXPECT_EQ(*tree.find(voxel + 1), 7);
    tree.make_writer().set(voxel, 7);
    tree.prune();
    EXPECT_EQ(tree.get_memory_bytes(), uniform_memory_bytes);
}

TYPED_TEST(VoxelTreeTest, SupportsMinAndMaxCoordinates) {
    TypeParam tree;
    const VoxelBox full_range = VoxelBox::make_unbounded();
    tree.make_writer().set(full_range.min, 1);
    tree.fill({full_range.max - 1, full_range.max}, 2);
    tree.prune();
    EXPECT_EQ(collect_voxels(tree, full_range).size(), 9);
    EXPECT_EQ(*tree.find(full_range.min), 1);
    EXPECT_LT(tree.get_memory_bytes(), 1U << 20U);
}

TEST(VolumeTree, UniformRegionUsesUnder2KiB) {
    BasicVolumeTree<float> tree;
    tree.fill(VoxelBox::from_origin_and_size(Coord(0), Coord(4096)), 1);
    EXPECT_LT(tree.get_memory_bytes(), 2048);
}

}  // namespace
}  // namespace cairn::test
