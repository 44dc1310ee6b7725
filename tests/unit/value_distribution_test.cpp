#include "octree/tree/value_distribution.h"

#include "app/cli/commands/headless_view.h"
#include "app/engine/settings/category_csv.h"
#include "loaders/io/file_system.h"
#include "support/point_file_fixture.h"

namespace cairn::test {
namespace {

struct ValueDistributionTest : PointFileTest {
    FileSystem file_system{{}};
    Options options;
    std::optional<HeadlessView> view;

    void load_points(const PointCloud& points, const char* color_mode) {
        options.sources = {save_file("a.las", make_las_file(points, {.point_format = 7,
                                                                     .minor_version = 4,
                                                                     .offset = glm::round(points.front().position)}))};
        options.load_options.cache.directory = temporary_directory / "cache";
        options.settings.color_mode = color_mode;
        view.emplace(options, file_system);
        view->load_initial_view([](const Frame& /*frame*/) {});
    }

    Legend get_legend() const {
        return make_legend(view->get_scene().get_styled_trees(), view->get_request().get_color_scheme()).value();
    }

    void set_up_vector(const glm::dvec3& up) const {
        view->get_scene().get_visible_trees().front()->set_orientation(up, glm::dmat3(1));
    }
};

TEST_F(ValueDistributionTest, ElevationFollowsUpVector) {
    load_points(make_hills({0, 100, 0}, 3000), "elevation");
    EXPECT_LT(get_legend().scale.range.high, 12);
    set_up_vector({0, -1, 0});
    EXPECT_NEAR(get_legend().scale.range.low, -164 + 0.64, 0.4);
    EXPECT_NEAR(get_legend().scale.range.high, -100 - 0.64, 0.4);

    const Frame frame = view->load_view(view->get_request().camera);
    const auto& item = frame.opaque.items.front();
    const auto y_cells = std::span(item.block->cells[1]).first(item.block->count);
    const Palette ramp = *get_legend().scale.ramp;
    EXPECT_EQ((*item.colors)[static_cast<std::size_t>(std::ranges::min_element(y_cells) - y_cells.begin())],
              ramp.back());
    EXPECT_EQ((*item.colors)[static_cast<std::size_t>(std::ranges::max_element(y_cells) - y_cells.begin())],
              ramp.front());
}

TEST_F(ValueDistributionTest, GeocentricElevationIsRelativeToEllipsoid) {
    load_points(make_hills({6'378'137 + 200, 0, 0}, 3000), "elevation");
    set_up_vector({1, 0, 0});
    EXPECT_NEAR(get_legend().scale.range.low, 200, 1);
    EXPECT_NEAR(get_legend().scale.range.high, 264, 1);
}

TEST_F(ValueDistributionTest, CountsClassesOfSmallCloudExactly) {
    load_points(cloud, "classification");
    const ValueDistribution distribution = estimate_class_counts(view->get_scene().get_styled_trees());
    EXPECT_TRUE(distribution.is_exact);
    EXPECT_EQ(distribution.value_counts.at(2), std::ranges::count(cloud, 2, &Point::classification));
    EXPECT_EQ(get_legend().categories, (std::vector<std::int64_t>{2, 200}));
}

TEST_F(ValueDistributionTest, EstimatesClassCountsOfLargeCloud) {
    load_points(make_hills({}, 200'000), "classification");
    const ValueDistribution distribution = get_legend().distribution;
    EXPECT_FALSE(distribution.is_exact);
    EXPECT_NEAR(distribution.value_counts.at(2), 100'000, 2000);
    EXPECT_NEAR(distribution.value_counts.at(200), 100'000, 2000);
}

TEST(CategoryCsvTest, RoundTripsNamesAndColors) {
    CategoryTable table = parse_category_csv("id;name;color\n-1;\"6\"\" pipe; old\";\n7;For\xEAt;#102030\n8;12;\n");
    EXPECT_EQ(*table.styles,
              (CategoryStyleMap{{-1, {"6\" pipe; old", {}}}, {7, {"Forêt", 0x302010}}, {8, {"12", {}}}}));
    table.attribute = "label";
    EXPECT_EQ(parse_category_csv(format_category_csv(table)), table);
}

}  // namespace
}  // namespace cairn::test
