#include "support/expectations.h"
#include "support/test_image.h"
#include "writers/tree_writers.h"

#include <fmt/core.h>

#include <random>

namespace cairn::test {
namespace {

struct PointRenderingTest : testing::TestWithParam<std::string> {
    TemporaryDirectory temporary_directory;
    int dataset_count = 0;

    std::string write_dataset(const PointCloud& cloud, int grid_size = 32) {
        return write_ept(ReferenceOctree(cloud, grid_size), temporary_directory / std::to_string(++dataset_count));
    }

    static RenderResult render_with_rasterizer(const Arguments& arguments, bool is_lit = false) {
        return run_cairn_render(arguments + Arguments{"--rasterizer", GetParam()}, is_lit);
    }
};

TEST_P(PointRenderingTest, ProjectsPointsAndAppliesDepthTest) {
    const std::string source = write_dataset(
        {{{0, 0, 0}, {0, 0, 255}}, {{0, -5, 0}, {255, 0, 0}}, {{5, 0, 2.5}, {0, 255, 0}}, {{0, -20, 0}, {9, 9, 9}}});
    const Arguments view_arguments = make_camera_arguments({0, -10, 0}, {0, 0, 0}) +
                                     Arguments{source, "--fov", "90", "--point-size", "4", "--point-shape", "square"};
    const TestImage perspective_image = render_with_rasterizer(view_arguments).image;
    EXPECT_EQ(perspective_image.compute_color_centroid(red), glm::dvec2(160, 120));
    EXPECT_EQ(perspective_image.compute_color_centroid(green), glm::dvec2(220, 90));
    EXPECT_NEAR(1 - perspective_image.compute_transparent_fraction(), 2 * 16 / (320.0 * 240), 1e-9);

    const TestImage orthographic_image = render_with_rasterizer(view_arguments + Arguments{"--ortho"}).image;
    EXPECT_EQ(orthographic_image.compute_color_centroid({9, 9, 9, 255}), glm::dvec2(160, 120));
    EXPECT_EQ(orthographic_image.compute_color_centroid(green), glm::dvec2(220, 90));
}

TEST_P(PointRenderingTest, AdaptiveSizeLeavesNoHolesAt10PercentBudget) {
    // The `jitter` values give a regular grid, a stratified sample and a random sample.
    for (const double jitter : {0, 1, 300}) {
        const std::string source = write_dataset(make_plane({}, 60, 300, jitter));
        for (const Arguments& camera_arguments :
             {make_camera_arguments({30, 22, 25}, {30, 30, 0}),
              make_camera_arguments({30, 30, 35}, {30, 30, 0}) + Arguments{"--ortho"}}) {
            const Arguments view_arguments = camera_arguments + Arguments{source, "--fov", "50", "--budget", "9000"};
            const RenderResult adaptive_rendering = render_with_rasterizer(view_arguments);
            EXPECT_LE(adaptive_rendering.get_count("points_drawn"), 9000);
            EXPECT_LT(adaptive_rendering.image.compute_transparent_fraction(), 0.01) << jitter;
            EXPECT_GT(render_with_rasterizer(view_arguments + Arguments{"--point-size", "2"})
                          .image.compute_transparent_fraction(),
                      0.3)
                << jitter;
            for (const char* budget : {"500", "90k"}) {
                EXPECT_LT(render_with_rasterizer(view_arguments + Arguments{"--budget", budget})
                              .image.compute_transparent_fraction(),
                          jitter > 1 ? 0.02 : 0.01)
                    << jitter << " " << budget;
            }
        }
    }
}

TEST_P(PointRenderingTest, CoarsePointsDoNotOccludeFineDetail) {
    // Each stripe is 2 m wide, which is 16 pixels or 10 points. The root node's spacing is 4 m.
    const auto get_stripe_color = [](const glm::dvec3& position) {
        return static_cast<int>(position.x / 2) % 2 == 0 ? glm::u16vec3(255, 0, 0) : glm::u16vec3(0, 0, 255);
    };
    const std::string source = write_dataset(with_colors(make_plane({0.1, 0.1, 0}, 60, 300), get_stripe_color), 16);
    const TestImage image =
        render_with_rasterizer(make_camera_arguments({32, 30, 15}, {32, 30, 0}) + Arguments{source, "--fov", "90"})
            .image;
    for (int stripe_index = 0; stripe_index < 20; ++stripe_index) {
        EXPECT_GT(image.crop({stripe_index * 16 + 3, 0}, {10, 240})
                      .compute_color_fraction(stripe_index % 2 == 0 ? red : blue),
                  0.99)
            << stripe_index;
    }
}

TEST_P(PointRenderingTest, KeepsMillimeterPrecisionAtLargeCoordinates) {
    // A single node spans 60 km, and the markers are at the maximum distance from its origin.
    constexpr glm::dvec3 marker_position{4'512'345.678, 6'987'654.321, 312.345};
    const PointCloud cloud{{marker_position},
                           {marker_position + glm::dvec3(0.003, 0.002, 0), {0, 255, 0}},
                           {marker_position - glm::dvec3(6e4, 6e4, 0), {0, 0, 255}}};
    const std::string source = write_ept(ReferenceOctree(cloud, 1 << 28), temporary_directory / "large_coordinates");
    for (const Arguments& projection_arguments : {Arguments{}, Arguments{"--ortho"}}) {
        const Arguments common_arguments = projection_arguments + Arguments{source, "--fov", "90", "--point-size", "4"};
        const auto render_shifted_view = [&](double shift) {
            const glm::dvec3 target = marker_position + glm::dvec3(shift, 0, 0);
            return render_with_rasterizer(make_camera_arguments(target + glm::dvec3(0, 0, 0.012), target) +
                                          common_arguments)
                .image;
        };
        // The scale is 10 pixels per millimeter.
        const glm::dvec2 initial_center = render_shifted_view(0).compute_color_centroid(red);
        EXPECT_LE(glm::distance(initial_center, {160, 120}), 2);
        for (int step = 1; step < 5; ++step) {
            const TestImage image = render_shifted_view(step * 0.0003);
            EXPECT_EQ(image.compute_color_centroid(red), initial_center - glm::dvec2(3 * step, 0));
            EXPECT_LE(glm::distance(image.compute_color_centroid(green) - image.compute_color_centroid(red), {30, -20}),
                      2);
        }
    }
}

TEST_P(PointRenderingTest, EyeDomeLightingDarkensOnlyDepthDiscontinuities) {
    PointCloud cloud = make_plane({}, 60, 200);
    for (Point& point : cloud) point.position.z = point.position.x < 30 ? 0 : 5;
    const TestImage image = render_with_rasterizer(make_camera_arguments({30, 30, 30}, {30, 30, 0}) +
                                                       Arguments{write_dataset(cloud), "--ortho", "--occlusion", "0"},
                                                   true)
                                .image;
    EXPECT_EQ(image.crop({0, 0}, {150, 240}).compute_color_fraction(red), 1);
    EXPECT_EQ(image.crop({165, 0}, {150, 240}).compute_color_fraction(red), 1);
    EXPECT_GT(image.crop({150, 0}, {15, 240}).compute_fraction([](const Pixel& pixel) { return pixel.r < 160; }), 0.05);
}

TEST_P(PointRenderingTest, TiledImageHasNoSeams) {
    const Arguments view_arguments = make_camera_arguments({32, 32, 20}, {32, 32, 6}) +
                                     Arguments{write_dataset(make_hills({}, 30'000)), "--fov", "10", "--ortho"};
    const TestImage wide_image = render_with_rasterizer(view_arguments + Arguments{"--size", "4200x200"}, true).image;
    const TestImage center_image = render_with_rasterizer(view_arguments + Arguments{"--size", "400x200"}, true).image;
    ASSERT_EQ(wide_image.size, glm::ivec2(4200, 200));
    EXPECT_LT(wide_image.crop({1950, 1}, {300, 198}).compute_difference(center_image.crop({50, 1}, {300, 198})), 0.001);
}

TEST_P(PointRenderingTest, HighQualityBlendsOnlyFrontSurface) {
    // A noisy surface of black and white points, several per pixel, in front of a red plane.
    PointCloud cloud = make_plane({0, 0, -10}, 60, 100);
    std::mt19937 generator(1);
    for (Point point : make_plane({}, 60, 500, 1)) {
        point.position.z = static_cast<double>(generator() % 200) * grid_step;
        point.rgb = glm::u16vec3(generator() % 2 * 255);
        cloud.push_back(point);
    }
    const Arguments view_arguments = make_camera_arguments({30, 30, 50}, {30, 30, 0}) +
                                     Arguments{write_dataset(cloud), "--ortho", "--point-size", "2"};
    const auto is_mid_gray = [](const Pixel& pixel) { return pixel.r > 40 && pixel.r < 215 && pixel.g == pixel.r; };
    EXPECT_EQ(render_with_rasterizer(view_arguments).image.compute_fraction(is_mid_gray), 0);
    const TestImage blended_image =
        render_with_rasterizer(view_arguments + Arguments{"--high-quality"}).image.crop({60, 20}, {200, 200});
    EXPECT_GT(blended_image.compute_fraction(is_mid_gray), 0.9);
    EXPECT_EQ(blended_image.compute_fraction([](const Pixel& pixel) { return pixel.r != pixel.g; }), 0);
}

INSTANTIATE_TEST_SUITE_P(, PointRenderingTest, testing::Values("cpu", "points", "compute"),
                         [](const auto& param_info) { return param_info.param; });

TEST(RasterizerCliTest, AllRasterizersProduceSameImage) {
    const TemporaryDirectory temporary_directory;
    const std::string hills_path =
        write_ept(ReferenceOctree(make_hills({5e5, 4e6, 0}, 60'000), 32), temporary_directory / "hills");
    const auto get_noise_color = [](const glm::dvec3& position) {
        return glm::u16vec3(glm::fract(position * 7.3) * 255.0);
    };
    const std::string plane_path = write_ept(
        ReferenceOctree(with_colors(make_plane({}, 60, 150, 1), get_noise_color), 32), temporary_directory / "plane");
    for (const Arguments& view_arguments : std::vector<Arguments>{
             {hills_path},
             {hills_path, "--size", "777x333", "--budget", "5k"},
             {hills_path, "--ortho", "--view", "front", "--color", "elevation"},
             {hills_path, "--point-size", "9", "--color", "classification"},
             Arguments{hills_path} + make_camera_arguments({500'020, 4'000'020, 6}, {500'040, 4'000'030, 5}),
             Arguments{hills_path, "--point-scale", "8", "--clip-z", "..3"} +
                 make_camera_arguments({500'020, 4'000'020, 6}, {500'040, 4'000'030, 0}),
             {hills_path, "--point-shape", "square", "--budget", "5k"},
             {hills_path, "--no-antialias", "--budget", "5k"},
             {hills_path, "--high-quality"},
             {hills_path, "--high-quality", "--ortho", "--point-size", "15", "--budget", "5k"},
             {plane_path, "--view", "top"},
             {plane_path, "--view", "top", "--ortho", "--boxes"},
         }) {
        const RenderResult cpu_rendering = run_cairn_render(view_arguments + Arguments{"--rasterizer", "cpu"}, true);
        EXPECT_LT(cpu_rendering.image.compute_transparent_fraction(), 0.9);
        for (const char* rasterizer : {"points", "compute"}) {
            const RenderResult gl_rendering =
                run_cairn_render(view_arguments + Arguments{"--rasterizer", rasterizer}, true);
            EXPECT_EQ(gl_rendering.process_result.parse_json()["rasterizer"], rasterizer);
            EXPECT_LT(cpu_rendering.image.compute_difference(gl_rendering.image), 0.002)
                << rasterizer << testing::PrintToString(view_arguments);
        }
    }
}

TEST(RasterizerCliTest, AutoSelectsFastestSupportedGpuRasterizer) {
    const auto get_selected_rasterizer = [](const Arguments& environment) {
        return Process({get_program_path(), "bench", "demo:valley", "--frames", "1", "--budget", "20k", "--size",
                        "64x64", "--json"},
                       environment + Arguments{"force_gl_renderer=Some GPU"})
            .wait()
            .parse_json()["rasterizer"];
    };
    EXPECT_EQ(get_selected_rasterizer({}), "compute");
    EXPECT_EQ(get_selected_rasterizer({"MESA_GL_VERSION_OVERRIDE=3.3"}), "points");
}

TEST(RasterizerCliTest, AutoSelectsCpuOnSoftwareGl) {
    const nlohmann::json result =
        run_cairn({"bench", "demo:valley", "--frames", "2", "--budget", "50k", "--json"}).parse_json();
    EXPECT_EQ(result["rasterizer"] == "cpu", result["gl_renderer"].get<std::string>().starts_with("llvmpipe"));
    EXPECT_GT(result["points_drawn"], 0);
    EXPECT_GE(result["frame_ms_p99"], result["frame_ms"]);
}

}  // namespace
}  // namespace cairn::test
