#include "support/point_file_fixture.h"

#include <glm/trigonometric.hpp>

#include <random>

namespace cairn::test {
namespace {

constexpr glm::u16vec3 terrain_color{150, 140, 120};

struct PointShapeTest : PointFileTest {
    std::string save_cloud(const PointCloud& points) {
        return save_file(std::to_string(++file_counter) + ".ply", make_ply_file(points));
    }

    /// Renders with the default lighting and anti-aliasing.
    static TestImage render_image(const Arguments& arguments) { return run_cairn_render(arguments, true).image; }
};

double count_covered_pixels(const TestImage& image) {
    return (1 - image.compute_transparent_fraction()) * static_cast<double>(image.pixels.size());
}

double compute_mean_red(const TestImage& image) {
    double sum = 0;
    for (const Pixel& pixel : image.pixels) sum += pixel.r;
    return sum / static_cast<double>(image.pixels.size());
}

/// Returns random points over a square of `edge_length` at the origin.
PointCloud make_terrain(int point_count, double edge_length,
                        const std::function<double(const glm::dvec2&)>& get_height) {
    std::mt19937 generator(1);
    std::uniform_real_distribution<double> coordinate(0, edge_length);
    PointCloud points;
    for (int i = 0; i < point_count; ++i) {
        const glm::dvec2 position{coordinate(generator), coordinate(generator)};
        points.push_back({{position, get_height(position)}, terrain_color});
    }
    return points;
}

/// A 100 m site with a conical stockpile of 8 m in its center.
PointCloud make_stockpile_site() {
    return make_terrain(150'000, 100, [](const glm::dvec2& position) {
        return 8 * std::max(1 - glm::distance(position, glm::dvec2(50)) / 20, 0.0);
    });
}

Arguments make_site_plan_arguments() {
    return make_camera_arguments({50, 50, 80}, {50, 50, 0}) + Arguments{"--ortho", "--size", "400x400"};
}

TEST_F(PointShapeTest, NoisePointsBarelyChangeSitePlan) {
    PointCloud site = make_stockpile_site();
    const TestImage clean_image = render_image(Arguments{save_cloud(site)} + make_site_plan_arguments());
    for (Point point : make_terrain(40, 100, [](const glm::dvec2& position) { return 20 + position.x / 4; })) {
        point.rgb = {255, 255, 255};
        site.push_back(point);
    }
    site.push_back({{10, 10, -17}, terrain_color});
    const TestImage noisy_image = render_image(Arguments{save_cloud(site)} + make_site_plan_arguments());
    EXPECT_LT(noisy_image.compute_difference(clean_image), 0.005);
    EXPECT_GT(noisy_image.compute_difference(clean_image), 0);
}

TEST_F(PointShapeTest, IsolatedPointIsDotAtAnyZoom) {
    PointCloud points = make_plane({}, 60, 300, 1);
    points.push_back({{30, 30, 2}, {0, 255, 0}});
    const std::string source = save_cloud(points);
    for (const double height : {3.0, 10.0, 80.0}) {
        const TestImage image =
            render_image(make_camera_arguments({30, 30, height}, {30, 30, 0}) + Arguments{source, "--no-edl"});
        const double dot_pixel_count =
            image.compute_fraction([](const Pixel& pixel) { return pixel.g > 0; }) * 320 * 240;
        EXPECT_GE(dot_pixel_count, 1) << height;
        EXPECT_LE(dot_pixel_count, 9.01) << height;
    }
}

TEST_F(PointShapeTest, ScanRingsStayThin) {
    // A sensor with 32 rings, 1.8 m above the ground, with a wall 12 m away.
    PointCloud sweep;
    for (int ring = 0; ring < 32; ++ring) {
        for (int step = 0; step < 1800; ++step) {
            const double azimuth = glm::radians(step * 0.2);
            const glm::dvec3 ray(std::cos(azimuth), std::sin(azimuth), std::tan(glm::radians(-30.67 + ring * 4.0 / 3)));
            const double range = std::min(ray.z < 0 ? -1.8 / ray.z : 1e9, ray.y > 0.7 ? 12 / ray.y : 1e9);
            if (range < 80) sweep.push_back({ray * range});
        }
    }
    const Arguments source_arguments{save_cloud(sweep), "--size", "640x480"};
    for (const Arguments& camera_arguments : {Arguments{}, make_camera_arguments({-5, -15, 10}, {0, 0, 0})}) {
        const Arguments arguments = source_arguments + camera_arguments;
        EXPECT_LT(count_covered_pixels(render_image(arguments)),
                  2 * count_covered_pixels(render_image(arguments + Arguments{"--point-size", "2"})));
    }
}

TEST_F(PointShapeTest, ParallelWiresStayThinAboveDenseGround) {
    PointCloud points = make_plane({}, 60, 500, 1);
    for (const double y : {28.5, 30.0, 31.5}) {
        for (int i = 0; i < 240; ++i) points.push_back({{i * 0.25, y, 10}, {0, 255, 0}});
    }
    const TestImage image =
        render_image(make_camera_arguments({30, 30, 25}, {30, 30, 0}) + Arguments{save_cloud(points), "--no-edl"});
    const double wire_rows = 240 * image.compute_fraction([](const Pixel& pixel) { return pixel.g > 0; });
    EXPECT_GT(wire_rows, 3);
    EXPECT_LE(wire_rows, 3 * 3);
}

TEST_F(PointShapeTest, SmallCloudLooksLikePoints) {
    const PointCloud points =
        make_terrain(300, 10, [](const glm::dvec2& position) { return glm::fract(position.x * 977); });
    EXPECT_LE(count_covered_pixels(render_image({save_cloud(points)})), 9 * 300);
}

TEST_F(PointShapeTest, SparseTiltedPlaneIsClosedAndSmooth) {
    const std::string source = save_cloud(
        make_terrain(2500, 10, [](const glm::dvec2& position) { return position.x * 0.6 + position.y * 0.3; }));
    for (const char* rasterizer : {"cpu", "points", "compute"}) {
        const TestImage image =
            render_image(make_camera_arguments({5, 4, 9}, {5, 5, 4.5}) + Arguments{source, "--rasterizer", rasterizer})
                .crop({60, 30}, {200, 180});
        const double mean_red = compute_mean_red(image);
        const auto compute_deviating_fraction = [&](double tolerance) {
            return image.compute_fraction(
                [&](const Pixel& pixel) { return pixel.a < 255 || std::abs(pixel.r - mean_red) > tolerance; });
        };
        // Normals have 8 bits, which leaves tiny steps at the corners of the cells.
        EXPECT_LT(compute_deviating_fraction(3), 0.002) << rasterizer;
        EXPECT_EQ(compute_deviating_fraction(10), 0) << rasterizer;
    }
}

TEST_F(PointShapeTest, FilteredGroundIsClosedUnderDenseVegetation) {
    PointCloud points = make_terrain(120'000, 100, [](const glm::dvec2&) { return 0; });
    for (std::size_t i = 0; i < points.size(); ++i) {
        points[i].classification = i % 8 == 0 ? 2 : 3;
        if (i % 8 != 0) points[i].position.z = static_cast<double>(i % 7) / 10;
    }
    const TestImage image = render_image(
        Arguments{save_file("site.las", make_las_file(points, {7, 4})), "--classes", "2"} + make_site_plan_arguments());
    EXPECT_LT(image.compute_transparent_fraction(), 0.002);
}

TEST_F(PointShapeTest, WallDoesNotShowThroughRoof) {
    PointCloud points = make_plane({}, 20, 100, 1);
    for (const Point& point : make_plane({}, 20, 100, 1))
        points.push_back({{point.position.x, 10, -0.2 - point.position.y}, {0, 255, 0}});
    const TestImage image =
        render_image(make_camera_arguments({10, 7, 5}, {10, 10, 0}) + Arguments{save_cloud(points), "--no-edl"});
    EXPECT_LT(image.compute_fraction([](const Pixel& pixel) { return pixel.g > 0; }), 0.001);
}

TEST_F(PointShapeTest, ReliefLightsStockpileFromSunDirection) {
    const Arguments arguments = Arguments{save_cloud(make_stockpile_site())} + make_site_plan_arguments();
    const auto compute_side_ratio = [&](const Arguments& lighting_arguments) {
        const TestImage image = render_image(arguments + lighting_arguments);
        return compute_mean_red(image.crop({155, 155}, {20, 20})) / compute_mean_red(image.crop({225, 225}, {20, 20}));
    };
    EXPECT_GT(compute_side_ratio({}), 1.4);
    EXPECT_LT(compute_side_ratio({"--sun-azimuth", "135"}), 1 / 1.4);
    EXPECT_NEAR(compute_side_ratio({"--relief", "0"}), 1, 0.02);
}

TEST_F(PointShapeTest, OcclusionDarkensDitchButNotLevelGround) {
    const PointCloud points = make_terrain(
        150'000, 100, [](const glm::dvec2& position) { return std::min(std::abs(position.x - 50) - 4, 0.0); });
    const TestImage image = render_image(Arguments{save_cloud(points), "--relief", "0", "--edl-strength", "0"} +
                                         make_site_plan_arguments());
    EXPECT_NEAR(compute_mean_red(image.crop({20, 20}, {100, 300})), terrain_color.r, 1);
    EXPECT_LT(compute_mean_red(image.crop({198, 20}, {4, 300})), 0.85 * terrain_color.r);
}

TEST_F(PointShapeTest, CircleHasAntialiasedRimWithStraightAlpha) {
    const Arguments arguments = make_camera_arguments({0, 0, 10}, {0, 0, 0}) +
                                Arguments{save_cloud({Point{}}), "--point-size", "20", "--no-edl"};
    const TestImage image = render_image(arguments);
    double area = 0;
    for (const Pixel& pixel : image.pixels) area += pixel.a / 255.0;
    EXPECT_NEAR(area, 314, 4);
    EXPECT_GT(image.compute_fraction([](const Pixel& pixel) { return pixel.a > 0 && pixel.a < 255; }), 0);
    EXPECT_EQ(image.compute_fraction([](const Pixel& pixel) { return pixel.a > 0 && pixel.r != 255; }), 0);
    EXPECT_NEAR(count_covered_pixels(render_image(arguments + Arguments{"--point-shape", "square"})), 400, 1e-6);
}

}  // namespace
}  // namespace cairn::test
