#include "support/expectations.h"
#include "support/test_image.h"
#include "writers/raw_writers.h"
#include "writers/tree_writers.h"

#include <numbers>
#include <random>

namespace cairn::test {
namespace {

constexpr Pixel color_map_min{0x44, 0x01, 0x54, 255};
constexpr Pixel color_map_max{0xfd, 0xe7, 0x25, 255};

struct InitialViewTest : testing::Test {
    TemporaryDirectory temporary_directory;

    std::string write_dataset(const PointCloud& cloud, const char* name = "data") const {
        return write_potree2(ReferenceOctree(cloud, 32), temporary_directory / name);
    }

    std::string write_raw_file(const PointCloud& cloud, const char* name = "data.ply") const {
        return write_file(temporary_directory / name, make_ply_file(cloud));
    }

    /// Draws only the points of `source` that are not blue, from the initial camera of all its points.
    static TestImage render_without_blue(const std::string& source) {
        return run_cairn_render({source, "--where", "blue=..0", "--point-size", "3"}).image;
    }
};

TEST_F(InitialViewTest, FitsDataToImage) {
    const std::string source = write_dataset(make_hills({-5e5, 4e6, 0}, 20'000));
    for (const Arguments& view_arguments :
         std::vector<Arguments>{{}, {"--view", "top"}, {"--view", "side", "--ortho"}}) {
        const TestImage image = run_cairn_render(view_arguments + Arguments{source}).image;
        const auto count_drawn_pixels = [&](int border_percent) {
            const glm::ivec2 margin = image.size * border_percent / 100;
            const TestImage cropped_image = image.crop(margin, image.size - 2 * margin);
            return std::ranges::count_if(cropped_image.pixels, [](const Pixel& pixel) { return pixel.a != 0; });
        };
        EXPECT_EQ(count_drawn_pixels(1), count_drawn_pixels(0));
        EXPECT_LT(count_drawn_pixels(10), count_drawn_pixels(0));
    }
}

TEST_F(InitialViewTest, IgnoresOutlierForCameraAndColorRange) {
    PointCloud cloud = make_hills({}, 60'000);
    cloud.push_back({{9000, 9000, 3000}});
    const TestImage image = run_cairn_render({write_dataset(cloud), "--color", "elevation"}).image;
    EXPECT_LT(image.compute_transparent_fraction(), 0.97);
    EXPECT_GT(image.compute_fraction([](const Pixel& pixel) { return pixel.g > 200; }), 0.001);
}

TEST_F(InitialViewTest, IgnoresNoiseAndPointOrder) {
    PointCloud cloud = make_plane({}, 200, 200, 0.5);
    const TestImage expected = render_without_blue(write_raw_file(cloud));
    const double expected_coverage = render_without_blue(write_dataset(cloud, "clean")).compute_color_fraction(red);
    std::mt19937 generator(1);
    std::uniform_real_distribution<double> distribution(0, 200);
    for (int i = 0; i < 60; ++i) {
        const double height = 60 + distribution(generator) / 2;
        cloud.push_back(
            {{distribution(generator), distribution(generator), i % 3 == 0 ? -height : height}, {0, 0, 255}});
    }
    std::ranges::shuffle(cloud, generator);
    EXPECT_LT(render_without_blue(write_raw_file(cloud)).compute_difference(expected), 0.005);
    EXPECT_GT(render_without_blue(write_dataset(cloud, "noisy")).compute_color_fraction(red), 0.8 * expected_coverage);
}

TEST_F(InitialViewTest, FramesDenseCenterOfScan) {
    // A scanner 2 m above a plane, in equal angular steps. 80% of the points are within 10 m, and the last at 115 m.
    PointCloud cloud;
    for (int ring = 0; ring < 200; ++ring) {
        const double radius = 2 / std::tan((1 + ring * 0.26) * std::numbers::pi / 180);
        for (int step = 0; step < 1200; ++step) {
            const double azimuth = (step + ring * 0.38) * std::numbers::pi / 600;
            cloud.push_back({{radius * std::cos(azimuth), radius * std::sin(azimuth), 0},
                             {radius < 10 ? 255 : 0, 0, radius < 10 ? 0 : 255}});
        }
    }
    // With the whole scan in view, the center would cover 0.3% of the image.
    const std::string raw_file = write_raw_file(cloud);
    EXPECT_GT(render_without_blue(raw_file).compute_color_fraction(red), 0.1);

    // An octree from another converter does not state its dense part.
    const Path octree_directory = temporary_directory / "octree";
    ASSERT_EQ(run_cairn({"convert", raw_file, "-o", octree_directory}).exit_code, 0);
    nlohmann::json metadata = nlohmann::json::parse(read_file(octree_directory / "metadata.json"));
    ASSERT_EQ(metadata["cairn"].erase("denseOutline"), 1);
    write_file(octree_directory / "metadata.json", metadata.dump());
    EXPECT_GT(render_without_blue(octree_directory).compute_color_fraction(red), 0.03);

    const Path plan_path = temporary_directory / "plan.png";
    EXPECT_EQ(run_cairn({"render", raw_file, "--pixel-size", "1", "-o", plan_path}).exit_code, 0);
    EXPECT_NEAR(TestImage::read_png(plan_path).size.x, 230, 1) << "a plan view includes the far field";
}

TEST_F(InitialViewTest, ShowsSmallDetachedPartOfUniformSurvey) {
    PointCloud cloud = make_plane({}, 60, 200, 0.5);
    std::ranges::copy(
        with_colors(make_plane({200, 0, 0}, 15, 50, 0.5), [](const glm::dvec3&) { return glm::u16vec3(0, 0, 255); }),
        std::back_inserter(cloud));
    for (const std::string& source : {write_raw_file(cloud), write_dataset(cloud)}) {
        const TestImage image = run_cairn_render({source, "--view", "top"}).image;
        EXPECT_NEAR(image.compute_color_fraction(red) / image.compute_color_fraction(blue), 16, 3);
    }
}

TEST_F(InitialViewTest, FallsBackToElevationWhenRgbIsZero) {
    const std::string source =
        write_dataset(with_colors(make_hills({}, 20'000), [](const glm::dvec3&) { return glm::u16vec3(0); }));
    const TestImage image = run_cairn_render({source, "--color-map", "viridis"}).image;
    EXPECT_GT(image.compute_color_fraction(color_map_min), 0);
    EXPECT_GT(image.compute_color_fraction(color_map_max), 0);
    EXPECT_GT(run_cairn_render({source, "--color", "rgb"}).image.compute_color_fraction({0, 0, 0, 255}), 0.1);
}

TEST_F(InitialViewTest, DetectsColorDepthPerDataset) {
    // For x < 32 no channel exceeds 255, so those nodes alone would be detected as 8-bit color.
    const auto get_dark_or_bright_color = [](const glm::dvec3& position) {
        return glm::u16vec3(position.x < 32 ? 255 : 0, position.x < 32 ? 0 : 65535, 0);
    };
    const TestImage image =
        run_cairn_render(
            {write_dataset(with_colors(make_plane({}, 64, 200), get_dark_or_bright_color)), "--view", "top"})
            .image;
    EXPECT_EQ(image.compute_color_fraction(red), 0);
    EXPECT_NEAR(image.compute_color_fraction(green), image.compute_color_fraction({0, 0, 0, 255}), 0.02);
}

TEST_F(InitialViewTest, ColorsByRequestedAttribute) {
    const std::string source = write_dataset(make_hills({}, 20'000));
    const TestImage intensity_image =
        run_cairn_render({source, "--view", "top", "--color", "intensity", "--color-map", "viridis"}).image;
    EXPECT_LT(intensity_image.compute_color_centroid(color_map_max).y, 30);
    EXPECT_GT(intensity_image.compute_color_centroid(color_map_min).y, 210);

    const TestImage classification_image = run_cairn_render({source, "--view", "top", "--color", "class"}).image;
    EXPECT_EQ(classification_image.at(120, 120), Pixel(0xa6, 0x7c, 0x52, 255));
    EXPECT_NEAR(classification_image.compute_color_fraction(classification_image.at(200, 120)),
                classification_image.compute_color_fraction(classification_image.at(120, 120)), 0.03);
    EXPECT_NE(classification_image.at(200, 120), classification_image.at(120, 120));
}

TEST_F(InitialViewTest, LayersShareCameraAndPointBudget) {
    const auto get_blue = [](const glm::dvec3&) { return glm::u16vec3(0, 0, 255); };
    const RenderResult rendering =
        run_cairn_render({write_dataset(make_plane({}, 60, 200), "west"),
                          write_dataset(with_colors(make_plane({70, 0, 0}, 60, 200), get_blue), "east"), "--view",
                          "top", "--budget", "12k", "--background", "#102030"});
    EXPECT_THAT(rendering.get_count("points_drawn"), AllOf(testing::Gt(10'000), testing::Le(12'000)));
    EXPECT_NEAR(rendering.image.compute_color_fraction(red), rendering.image.compute_color_fraction(blue), 0.02);
    EXPECT_EQ(rendering.image.at(0, 0), Pixel(0x10, 0x20, 0x30, 255));
}

TEST_F(InitialViewTest, MemoryLimitReducesDetailWithoutReloading) {
    const RenderResult rendering =
        run_cairn_render({write_dataset(make_hills({}, 100'000)), "--memory", "1M", "--size", "900x900"});
    EXPECT_THAT(rendering.get_count("points_drawn"), AllOf(testing::Gt(20'000), testing::Lt(65'000)));
    EXPECT_LT(rendering.get_count("bytes"), 1.3 * 21 * static_cast<double>(rendering.get_count("points_drawn")));
}

}  // namespace
}  // namespace cairn::test
