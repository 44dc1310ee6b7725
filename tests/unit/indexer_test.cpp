#include "octree/index/indexed_tree.h"
#include "support/point_cloud.h"
#include "support/point_table.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <random>

namespace cairn::test {
namespace {

using Points = std::vector<glm::dvec3>;

struct Record {
    glm::dvec3 position;
    std::uint64_t point_index;
};

PointSourcePtr index_points(const Points& points, const IndexOptions& options = {}, const Box& declared_bounds = {},
                            const TaskContext& task = {}) {
    PointReader::Description description;
    description.info.bounds = declared_bounds;
    for (const char* axis : {"x", "y", "z"}) description.layout.append({axis, ScalarType::float64});
    description.layout.append({"point_index", ScalarType::uint64});
    std::vector<Record> records;
    for (const glm::dvec3& point : points) records.push_back({point, records.size()});
    return build_in_memory_index(*make_memory_reader(description, Bytes::adopt(std::move(records))), options, task);
}

/// Returns an empty string if `tree` contains each of `points` exactly once, unchanged and within its node's bounds.
/// Otherwise returns an error message.
std::string validate_tree(const PointSource& tree, const Points& points) {
    std::vector<int> occurrence_counts(points.size());
    std::string error;
    for_each_node(tree, [&](const NodeRecord& node, const PointBatch& batch) {
        const Box cube = tree.get_info().cube;
        const glm::dvec3 tolerance = glm::max(glm::abs(cube.min), glm::abs(cube.max)) * 1e-15;
        const Box node_bounds = node.key.get_bounds(cube);
        const std::vector<double> point_indexes = batch.read_values(*batch.find("point_index"));
        for (std::size_t i = 0; const glm::dvec3& position : batch.read_positions()) {
            const auto point_index = static_cast<std::size_t>(point_indexes[i++]);
            ++occurrence_counts.at(point_index);
            if (position != points[point_index]) error = "position changed for point " + std::to_string(point_index);
            if (!Box{node_bounds.min - tolerance, node_bounds.max + tolerance}.contains(position))
                error = "node bounds exclude point " + std::to_string(point_index);
        }
    });
    if (std::ranges::count(occurrence_counts, 1) != std::ssize(occurrence_counts) ||
        tree.get_info().point_count != points.size())
        error = "points are missing or duplicated";
    return error;
}

/// Generates clusters of random size, shape and position: boxes, planes, lines and coincident points.
Points generate_clusters(std::uint32_t seed) {
    std::mt19937 generator(seed);
    const auto sample_uniform = [&](double min, double max) {
        return std::uniform_real_distribution(min, max)(generator);
    };
    const auto sample_vector = [&] {
        return glm::dvec3{sample_uniform(-1, 1), sample_uniform(-1, 1), sample_uniform(-1, 1)};
    };
    const glm::dvec3 origin = sample_vector() * std::pow(10, sample_uniform(0, 7));
    Points points;
    for (auto remaining_clusters = generator() % 5; remaining_clusters > 0; --remaining_clusters) {
        const glm::dvec3 center = origin + sample_vector() * std::pow(10, sample_uniform(-1, 5));
        const glm::dvec3 size = glm::max(sample_vector() + 0.5, 0.0) * std::pow(10, sample_uniform(-2, 3));
        for (auto remaining_points = static_cast<int>(std::pow(10, sample_uniform(0, 5.3))); remaining_points > 0;
             --remaining_points)
            points.push_back(center + sample_vector() * size);
    }
    if (generator() % 2 == 0) std::ranges::shuffle(points, generator);
    return points;
}

RC_GTEST_PROP(IndexerTest, PreservesAllPointsWithinNodeBounds, (bool uses_small_buckets, bool has_incorrect_bounds)) {
    const Points points = generate_clusters(*rc::gen::resize(100, rc::gen::arbitrary<std::uint32_t>()));
    const Box declared_bounds =
        has_incorrect_bounds ? Box::from_points(std::span(points).first(points.size() / 3)) : Box{};
    RC_ASSERT(
        validate_tree(*index_points(points, {.max_bucket_bytes = uses_small_buckets ? 100'000U : 0U}, declared_bounds),
                      points) == "");
}

TEST(IndexerTest, HandlesLatticePlaneLineSinglePointAndEmptyInput) {
    for (const glm::ivec3 size : {glm::ivec3(90, 90, 90), {500, 500, 1}, {1, 1, 200'000}, {1, 1, 1}, {0, 0, 0}}) {
        Points points;
        for (int i = 0; i < size.x * size.y * size.z; ++i)
            points.emplace_back(i % size.x, i / size.x % size.y, i / size.x / size.y);
        const PointSourcePtr tree = index_points(points);
        EXPECT_EQ(validate_tree(*tree, points), "");
        for (const NodeRecord& node : tree->get_initial_records()) EXPECT_LE(node.count, 160'000);
    }
}

TEST(IndexerTest, BoundsDepthForCoincidentPoints) {
    Points points(2'500'000, {5e5, 4e6, 7});
    points.emplace_back(5e5 + 100, 4e6, 7);
    const PointSourcePtr tree = index_points(points, {.max_bucket_bytes = 1U << 20U});
    EXPECT_EQ(validate_tree(*tree, points), "");
    EXPECT_LT(tree->get_initial_records().size(), 60);
}

Points make_terrain_points(std::size_t point_count) {
    Points points;
    for (const Point& point : make_hills({5e5, 4e6, 0}, point_count)) points.push_back(point.position);
    return points;
}

TEST(IndexerTest, OutlierDoesNotReduceLevelsOfDetail) {
    Points points = make_terrain_points(400'000);
    const std::size_t baseline_node_count = index_points(points)->get_initial_records().size();
    points.emplace_back(-1e12, 0, 0);
    const PointSourcePtr tree = index_points(points);
    EXPECT_EQ(validate_tree(*tree, points), "");
    EXPECT_GE(tree->get_initial_records().size(), baseline_node_count);
    EXPECT_LT(tree->get_info().inlier_bounds.get_diagonal_length(), 100);
}

TEST(IndexerTest, SkipsNanAndReportsOutOfRangePositions) {
    Points points = make_terrain_points(1000);
    points.insert(points.end(), {glm::dvec3(std::nan("")), glm::dvec3(3e38)});
    const PointSourcePtr tree = index_points(points);
    EXPECT_EQ(tree->get_info().point_count, 1000);
    EXPECT_EQ(tree->get_info().diagnostics.size(), 1);
}

TEST(IndexerTest, ExcludesNoDataValueFromInlierBounds) {
    Points points = make_terrain_points(10'000);
    for (std::size_t i = 0; i < points.size(); i += 10) points[i].z = -9999;
    EXPECT_LT(index_points(points)->get_info().inlier_bounds.get_diagonal_length(), 100);
}

TEST(IndexerTest, RootSampleIsUniformForNonUniformDensity) {
    // The density for x < 50 is 100 times the density for x >= 50.
    Points points;
    for (const PointCloud& half_cloud : {make_plane({0, 0, 0}, 50, 1000, 1000), make_plane({50, 0, 0}, 50, 100, 1)}) {
        for (const Point& point : half_cloud) points.push_back(point.position);
    }
    std::array<int, 32> cell_counts{};
    for_each_node(*index_points(points), [&](const NodeRecord& node, const PointBatch& batch) {
        if (node.key.level > 0) return;
        for (const glm::dvec3& position : batch.read_positions()) {
            ++cell_counts.at(
                static_cast<std::size_t>(std::floor(position.x / 12.5) * 4 + std::floor(position.y / 12.5)));
        }
    });
    EXPECT_GT(std::ranges::min(cell_counts), 0.75 * std::ranges::max(cell_counts));
}

TEST(IndexerTest, InitialOverviewCoversInputAndIndexingIsCancellable) {
    Points points = make_terrain_points(900'000);
    std::ranges::sort(points, {}, &glm::dvec3::y);
    std::stop_source stop_source;
    Box overview_bounds;
    const auto record_bounds_and_cancel = [&](const Bytes& records) {
        for (std::size_t byte_offset = 0; byte_offset < records.size(); byte_offset += sizeof(Record))
            overview_bounds.expand(records.at<glm::dvec3>(byte_offset));
        stop_source.request_stop();
    };
    EXPECT_THROW(index_points(points, {.on_overview = record_bounds_and_cancel}, {}, {stop_source.get_token()}),
                 OperationCancelled);
    EXPECT_GT(overview_bounds.size().y, 62);
}

}  // namespace
}  // namespace cairn::test
