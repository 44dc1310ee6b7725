#include "octree/draw/point_sizing.h"
#include "support/uniform_source.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

namespace cairn::test {
namespace {

using testing::ElementsAre;

constexpr std::uint64_t unlimited_budget = 1'000'000'000;

Selection select_from_tree(const std::unique_ptr<Tree>& tree, const View& view, std::uint64_t budget) {
    return select_nodes(std::array{with_default_style(*tree)}, view, budget);
}

std::vector<std::string> format_node_keys(const Selection& selection) {
    std::vector<std::string> keys;
    for (const SelectedNode& selected_node : selection.nodes) {
        const NodeKey& key = selected_node.node->record.key;
        keys.push_back(fmt::format("{}-{}-{}", key.level, key.cell.x, key.cell.y));
    }
    return keys;
}

TEST(Selection, OrdersByLevelThenDistance) {
    const auto tree = make_uniform_tree({.depth = 2});
    const Selection selection = select_from_tree(tree, make_top_down_view({600, 100, 3000}), 600);
    EXPECT_THAT(format_node_keys(selection), ElementsAre("0-0-0", "1-1-0", "1-0-0", "1-1-1", "1-0-1", "2-2-0"));
}

TEST(Selection, PrefersNearFineNodeToDistantCoarseNode) {
    View view = make_top_down_view({10, 10, 30});
    view.focal_pixels = 5;
    const auto tree = make_uniform_tree({.depth = 4, .points_per_side = 1});
    const std::vector keys = format_node_keys(select_from_tree(tree, view, unlimited_budget));
    ASSERT_THAT(keys, testing::IsSupersetOf({"4-0-0", "2-3-3"}));
    EXPECT_LT(std::ranges::find(keys, "4-0-0"), std::ranges::find(keys, "2-3-3"));
}

TEST(Selection, CullsNodesOutsideFrustum) {
    const auto tree = make_uniform_tree({.depth = 3});
    EXPECT_THAT(format_node_keys(select_from_tree(tree, make_top_down_view({64, 960, 50}), unlimited_budget)),
                ElementsAre("0-0-0", "1-0-1", "2-0-3", "3-0-7"));
    EXPECT_THAT(format_node_keys(select_from_tree(tree, make_top_down_view({512, 512, -600}), unlimited_budget)),
                ElementsAre());
    EXPECT_THAT(format_node_keys(select_from_tree(tree, make_top_down_view({2000, 512, 900}), unlimited_budget)),
                ElementsAre());
}

TEST(Selection, OrthographicViewIncludesNodesBehindCamera) {
    View view = make_top_down_view({64, 960, -500});
    view.is_orthographic = true;
    view.focal_pixels = 10;
    EXPECT_THAT(format_node_keys(select_from_tree(make_uniform_tree({.depth = 2}), view, unlimited_budget)),
                ElementsAre("0-0-0", "1-0-1", "2-0-3"));
}

TEST(Selection, SkipsNodesBelowMinScreenSpacing) {
    // The node spacings 102.4, 51.2, 25.6 and 12.8 project to 1.02, 0.51, 0.26 and 0.13 pixels in this view.
    const Selection selection =
        select_from_tree(make_uniform_tree({.depth = 3}), make_top_down_view({512, 512, 50'000}), unlimited_budget);
    EXPECT_EQ(selection.nodes.size(), 5);
    EXPECT_FALSE(selection.is_budget_limited);
}

TEST(Selection, SharesOneBudgetAmongLayers) {
    const auto near_tree = make_uniform_tree({.depth = 1});
    const auto far_tree = make_uniform_tree({.depth = 1, .origin_x = 2500});
    const Selection selection = select_nodes(std::array{with_default_style(*far_tree), with_default_style(*near_tree)},
                                             make_top_down_view({500, 500, 3500}), 650);
    EXPECT_EQ(std::ranges::count(selection.nodes, near_tree.get(), &SelectedNode::tree), 5);
    EXPECT_EQ(std::ranges::count(selection.nodes, far_tree.get(), &SelectedNode::tree), 1);
}

TEST(Selection, SubsamplesRootsThatExceedBudget) {
    const auto tree = make_uniform_tree({});
    const Selection selection = select_from_tree(tree, make_top_down_view({512, 512, 600}), 25);
    load_selected_nodes(selection);
    EXPECT_EQ(PointSizer().compute_sizes(selection).point_count, 25);
}

TEST(Selection, DefersNodesThatUnloadedPageCouldDisplace) {
    const auto tree = make_uniform_tree({.depth = 4, .levels_per_page = 3});
    View view = make_top_down_view({10, 10, 30});
    view.focal_pixels = 12;
    const Selection selection = select_from_tree(tree, view, unlimited_budget);
    EXPECT_TRUE(selection.nodes.front().is_confirmed);
    EXPECT_FALSE(selection.nodes.back().is_confirmed);
}

TEST(PointSizingTest, CoarsePointsShrinkOnlyWhereFinerOnesAreDrawn) {
    const auto tree = make_uniform_tree({.depth = 1, .points_per_side = 64});
    const Selection selection = select_from_tree(tree, make_top_down_view({500, 500, 2000}), 2 * 4096UL);
    ASSERT_THAT(format_node_keys(selection), ElementsAre("0-0-0", "1-0-0"));
    load_selected_nodes(selection);
    const SizedPoints sized_points = PointSizer().compute_sizes(selection);

    const SizedBlock& root = sized_points.blocks.front();
    ASSERT_NE(root.shapes, nullptr);
    for (std::uint32_t i = 0; i < root.block->count; ++i) {
        const glm::dvec3 position = root.block->grid.to_world(root.block->get_cell(i));
        const double width =
            sized_points.ranges.front().width * PointShape::decode_width(root.shapes->shapes[i].get_width_code());
        // Disks close the root's grid from the diagonal of its cells, 22.6, and the child's grid from half of that.
        const bool is_refined = position.x < 512 && position.y < 512;
        ASSERT_GE(width, is_refined ? 11.3 : 22.6) << i;
        ASSERT_LE(width, is_refined ? 24 : 56) << i;
    }
}

RC_GTEST_PROP(Selection, RespectsBudgetAndOrdersParentsFirst, ()) {
    const auto tree = make_uniform_tree({.depth = 4, .points_per_side = *rc::gen::inRange(1U, 12U)});
    const auto budget = *rc::gen::resize(100, rc::gen::inRange<std::uint64_t>(1, 20'000));
    const auto coordinate_generator = rc::gen::resize(100, rc::gen::inRange(1, 1500));
    const Selection selection = select_from_tree(
        tree, make_top_down_view({*coordinate_generator, *coordinate_generator, *coordinate_generator}), budget);
    load_selected_nodes(selection);

    const SizedPoints sized_points = PointSizer().compute_sizes(selection);
    RC_ASSERT(sized_points.point_count <= budget);
    for (std::size_t index = 1; index < selection.nodes.size(); ++index) {
        const SelectedNode& selected_node = selection.nodes[index];
        RC_ASSERT(selected_node.parent_index < index);
        RC_ASSERT(selection.nodes[selected_node.parent_index].node->children[selected_node.octant] ==
                  selected_node.node);
    }
    for (const SizedBlock& block : sized_points.blocks) {
        for (std::uint32_t previous_end = 0;
             const cairn::PointRange& range :
             std::span(sized_points.ranges).subspan(block.first_range, block.range_count)) {
            RC_ASSERT((previous_end <= range.first && range.first < range.last && range.last <= block.block->count &&
                       range.width > 0));
            previous_end = range.last;
        }
    }
}

}  // namespace
}  // namespace cairn::test
