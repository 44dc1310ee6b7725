#include "octree/points/point_block.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <numeric>

namespace cairn::test {
namespace {

constexpr Box node_box{{5e6, -3e6, 0}, {5e6 + 1000, -3e6 + 1000, 1000}};

/// Builds a block whose "index" attribute is each point's index in `points`.
PointBlock make_indexed_block(const std::vector<glm::dvec3>& points) {
    std::vector<std::array<double, 4>> records;
    records.reserve(points.size());
    for (const glm::dvec3& point : points)
        records.push_back({point.x, point.y, point.z, static_cast<double>(records.size())});
    RecordLayout layout;
    for (const char* name : {"x", "y", "z", "index"}) layout.append({name, ScalarType::float64});
    return build_block(layout.view_records(Bytes::adopt(std::move(records))), node_box, "index");
}

RC_GTEST_PROP(PointBlock, PreservesPositionsIncludingOutsideNodeBounds,
              (const std::vector<std::array<short, 3>>& offsets)) {
    std::vector<glm::dvec3> points;
    points.reserve(offsets.size());
    for (const auto& [x, y, z] : offsets) points.push_back(node_box.get_center() + glm::dvec3(x, y, z) * 0.037);
    const PointBlock block = make_indexed_block(points);

    RC_ASSERT(block.count == points.size());
    std::vector<bool> is_present(points.size());
    for (std::uint32_t i = 0; i < block.count; ++i) {
        const auto index = static_cast<std::size_t>(block.display_values.scalars[i]);
        RC_ASSERT(glm::distance(block.grid.to_world(block.get_cell(i)), points[index]) < 1e-4);
        is_present[index] = true;
    }
    RC_ASSERT(std::ranges::count(is_present, false) == 0);
    for (unsigned octant = 0; octant < 8; ++octant) {
        for (std::uint32_t i = block.octant_offsets[octant]; i < block.octant_offsets[octant + 1]; ++i) {
            const glm::dvec3 center_offset =
                points[static_cast<std::size_t>(block.display_values.scalars[i])] - node_box.get_center();
            RC_ASSERT(glm::all(glm::greaterThanEqual(
                center_offset * (node_box.get_corner(octant) - node_box.get_center()), glm::dvec3(0))));
        }
    }
}

TEST(PointBlock, SkipsNonFinitePoints) {
    const double infinity = std::numeric_limits<double>::infinity();
    EXPECT_EQ(make_indexed_block({node_box.min, {infinity, 0, 0}, {0, std::nan(""), 0}, node_box.max}).count, 2);
}

TEST(PointBlock, DuplicatePointsDoNotChangeMeanSpacing) {
    std::vector<glm::dvec3> unique_points;
    for (int y = 0; y < 50; ++y) {
        for (int x = 0; x < 50; ++x) unique_points.push_back(node_box.min + glm::dvec3(x, y, 0) * 20.0);
    }
    std::vector<glm::dvec3> duplicated_points;
    for (int copy_index = 0; copy_index < 20; ++copy_index)
        duplicated_points.insert(duplicated_points.end(), unique_points.begin(), unique_points.end());
    EXPECT_FLOAT_EQ(make_indexed_block(duplicated_points).mean_spacing, make_indexed_block(unique_points).mean_spacing);
}

}  // namespace
}  // namespace cairn::test
