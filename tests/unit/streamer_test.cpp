#include "octree/stream/streamer.h"

#include "support/uniform_source.h"

#include <gtest/gtest.h>

#include <semaphore>

namespace cairn::test {
namespace {

constexpr std::uint64_t unlimited_memory_bytes = 1U << 30U;

struct StreamerTest : testing::Test {
    std::unique_ptr<Tree> tree = make_uniform_tree({.depth = 6, .points_per_side = 32, .levels_per_page = 2});
    std::counting_semaphore<> completed_loads{0};
    Streamer streamer{[this] { completed_loads.release(); }};

    Selection request_view(const glm::dvec3& eye, std::uint64_t memory_limit_bytes) {
        Selection selection = select_nodes(std::array{with_default_style(*tree)}, make_top_down_view(eye), 20'000);
        streamer.request_nodes(std::array{&std::as_const(selection)}, memory_limit_bytes);
        return selection;
    }

    Selection load_until_complete(const glm::dvec3& eye, std::uint64_t memory_limit_bytes) {
        for (request_view(eye, memory_limit_bytes); streamer.get_missing_count() > 0;
             request_view(eye, memory_limit_bytes)) {
            completed_loads.acquire();
            streamer.process_completed_loads();
        }
        return request_view(eye, memory_limit_bytes);
    }
};

TEST_F(StreamerTest, LoadsOnlyPagesRequiredByView) {
    const Selection selection = load_until_complete({8, 8, 5}, unlimited_memory_bytes);
    EXPECT_EQ(selection.nodes.size(), 7);
    EXPECT_TRUE(tree->get_root().children[6]->children[6]->record.has_page);
}

TEST_F(StreamerTest, EvictsLeastRecentlyUsedNodes) {
    constexpr std::uint64_t memory_limit_bytes = 400'000;
    const Node* oldest_node = load_until_complete({8, 8, 5}, memory_limit_bytes).nodes.back().node;
    for (int x = 40; x < 1024; x += 48) {
        for (const SelectedNode& selected_node : load_until_complete({x, x, 5}, memory_limit_bytes).nodes)
            EXPECT_TRUE(selected_node.node->content);
        EXPECT_LE(streamer.get_resident_bytes(), memory_limit_bytes);
    }
    EXPECT_GT(streamer.get_resident_bytes(), memory_limit_bytes / 2);
    EXPECT_FALSE(oldest_node->content);
}

TEST_F(StreamerTest, CancelsLoadsOutsideView) {
    const Node* cancelled_node = request_view({8, 8, 5}, unlimited_memory_bytes).nodes.back().node;
    load_until_complete({1000, 1000, 5}, unlimited_memory_bytes);
    EXPECT_FALSE(cancelled_node->content);
}

TEST_F(StreamerTest, RemovingTreeFreesMemory) {
    load_until_complete({500, 500, 500}, unlimited_memory_bytes);
    ASSERT_GT(streamer.get_resident_bytes(), 0);
    streamer.remove_tree(*tree);
    EXPECT_EQ(streamer.get_resident_bytes(), 0);
}

}  // namespace
}  // namespace cairn::test
