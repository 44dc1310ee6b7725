#include "support/project_fixture.h"

#include <sstream>

namespace cairn::test {
namespace {

constexpr glm::dvec3 site_origin{512'000, 5'403'000, 100};

struct OverlayTest : ProjectBaseTest {
    /// Returns a red plane with a green marker at offset (45, 20) from `origin`.
    static PointCloud make_marked_plane(const glm::dvec3& origin) {
        return with_colors(make_plane(origin, 60, 300), [&](const glm::dvec3& position) {
            return glm::distance(position - origin, glm::dvec3(45, 20, 0)) < 1.5 ? glm::u16vec3(0, 255, 0)
                                                                                 : glm::u16vec3(255, 0, 0);
        });
    }

    std::string site_path = save_file(
        "site.las",
        make_las_file(make_marked_plane(site_origin), {.vlrs = {make_geo_keys_vlr({{1024, 1}, {3072, 25832}})}}));

    TestImage render_to_png(const Arguments& arguments, const char* image_name = "out.png") const {
        const ProcessResult result = run_cairn(
            Arguments{"render", "--no-edl", "--background", "transparent", "-o", temporary_directory / "out.png"} +
            arguments);
        EXPECT_EQ(result.exit_code, 0);
        EXPECT_EQ(result.stderr_text, "");
        return TestImage::read_png(temporary_directory / image_name);
    }

    /// Converts `pixel` to world coordinates using the world file out.pgw.
    glm::dvec2 pixel_to_world(const glm::dvec2& pixel) const {
        std::istringstream world_file(read_file(temporary_directory / "out.pgw"));
        glm::dmat3x2 transform(0);
        world_file >> transform[0].x >> transform[0].y >> transform[1].x >> transform[1].y >> transform[2].x >>
            transform[2].y;
        return transform * glm::dvec3(pixel - 0.5, 1);
    }
};

TEST_F(OverlayTest, PlanViewIsToScaleAndGeoreferenced) {
    const TestImage plan_view_image = render_to_png({site_path, "--pixel-size", "0.25"});
    EXPECT_NEAR(plan_view_image.size.x, 240, 1);
    EXPECT_LT(plan_view_image.compute_transparent_fraction(), 0.02);
    EXPECT_LT(glm::distance(pixel_to_world(plan_view_image.compute_color_centroid(green)),
                            glm::dvec2(site_origin) + glm::dvec2(45, 20)),
              0.1);
    EXPECT_EQ(pixel_to_world({1, 1}) - pixel_to_world({0, 0}), glm::dvec2(0.25, -0.25));
    EXPECT_THAT(read_file(temporary_directory / "out.png.aux.xml"), HasSubstr("UTM zone 32N"));

    render_to_png({site_path});
    EXPECT_FALSE(exists(temporary_directory / "out.pgw") || exists(temporary_directory / "out.png.aux.xml"))
        << "stale sidecar files of the previous image remain";

    const TestImage clipped_image =
        render_to_png({site_path, "--pixel-size", "0.1", "--clip-box", "512040,5403015,0,512049.95,5403029.95,900"});
    EXPECT_EQ(clipped_image.size, glm::ivec2(100, 150));
    EXPECT_LT(glm::distance(pixel_to_world(clipped_image.compute_color_centroid(green)),
                            glm::dvec2(site_origin) + glm::dvec2(45, 20)),
              0.1);
    expect_failure(run_cairn({"render", site_path, "--pixel-size", "0.001", "-o", temporary_directory / "a.png"}),
                   "59801 by 59801 pixels", "maximum 16384");
}

TEST_F(OverlayTest, GeographicPlanViewHasSquareGroundPixels) {
    PointCloud points = make_marked_plane({});
    const auto to_degrees = [](const glm::dvec3& position) {
        return glm::dvec3(10 + position.x / 55'800, 60 + position.y / 111'412, position.z);
    };
    for (Point& point : points) point.position = to_degrees(point.position);
    const TestImage plan_view_image = render_to_png(
        {save_file("a.las", make_las_file(points, {.scale = {1e-8, 1e-8, 0.001},
                                                   .vlrs = {make_geo_keys_vlr({{1024, 2}, {2048, 4326}})}})),
         "--pixel-size", "0.25"});
    EXPECT_LT(glm::distance(glm::dvec2(plan_view_image.size), glm::dvec2(240)), 2);
    EXPECT_LT(glm::distance(pixel_to_world(plan_view_image.compute_color_centroid(green)),
                            glm::dvec2(to_degrees({45, 20, 0}))),
              2e-6);
}

TEST_F(OverlayTest, DrawsOnlyRequestedOverlaysAndScaleBarIsAccurate) {
    const Arguments view_arguments{site_path, "--pixel-size", "0.25", "--size", "800x400"};
    const auto render_margin = [&](const Arguments& extra_arguments) {
        return render_to_png(view_arguments + extra_arguments).crop({0, 200}, {260, 200});
    };
    EXPECT_EQ(render_margin({"--legend"}).compute_transparent_fraction(), 1) << "RGB has no legend";
    EXPECT_LT(render_margin({"--axes"}).compute_transparent_fraction(), 0.95);
    EXPECT_GT(render_margin({"--legend", "--color", "classification"}).compute_color_fraction({0x8c, 0x8c, 0x8c, 255}),
              0);
    EXPECT_GT(render_margin({"--legend", "--color", "elevation"}).compute_color_fraction({0xfd, 0xe7, 0x25, 255}), 0);
    const TestImage scale_bar_row = render_margin({"--scale-bar"}).crop({0, 176}, {260, 1});
    EXPECT_NEAR(scale_bar_row.compute_color_fraction({255, 255, 255, 255}) * 260, 50 / 0.25, 1);
}

TEST_F(OverlayTest, OverlaysScaleWithImageSize) {
    const auto compute_overlay_fraction = [&](const char* size) {
        // The clip leaves only the overlays.
        const TestImage image = run_cairn_render({site_path, "--axes", "--clip-z", "..0", "--size", size}).image;
        return 1 - image.compute_transparent_fraction();
    };
    const double default_fraction = compute_overlay_fraction("1280x720");
    EXPECT_GT(default_fraction, 0);
    EXPECT_NEAR(compute_overlay_fraction("1920x1080") / default_fraction, 1, 0.03);
}

TEST_F(OverlayTest, AnnotationsKeepMillimeterPrecisionAtLargeCoordinates) {
    const glm::dvec3 marker_position = site_origin + glm::dvec3(0.003, 0.002, 0);
    const std::string file = save_file(
        "marker.las",
        make_las_file({{site_origin}, {marker_position, {0, 255, 0}}, {site_origin + glm::dvec3(900, 900, 0)}}));
    const Arguments view_arguments{
        write_project_file(file,
                           {{"measurements", {{{"kind", "note"}, {"points", to_json_array({&marker_position, 1})}}}}}),
        "--point-size",
        "21",
        "--eye",
        "512000.001,5402999.995,100.01",
        "--target",
        "512000.002,5403000.002,100",
        "--size",
        "400x300"};
    EXPECT_LT(
        glm::distance(
            render_to_png(view_arguments + Arguments{"--measurements"}).compute_color_centroid({0xf0, 0xb4, 0x5a, 255}),
            render_to_png(view_arguments).compute_color_centroid(green)),
        1);
}

TEST_F(OverlayTest, TurntableRotates360DegreesWithDataInView) {
    const Arguments turntable_arguments{site_path, "--turntable", "--frames", "4",
                                        "--size",  "200x200",     "--view",   "top"};
    const glm::dvec2 first_marker_offset =
        render_to_png(turntable_arguments, "out-0001.png").compute_color_centroid(green) - 100.0;
    const TestImage third_frame = TestImage::read_png(temporary_directory / "out-0003.png");
    EXPECT_LT(glm::distance(third_frame.compute_color_centroid(green) - 100.0, -first_marker_offset), 1);
    EXPECT_EQ(third_frame.crop({0, 0}, {200, 5}).compute_transparent_fraction(), 1);
    EXPECT_TRUE(exists(temporary_directory / "out-0004.png") && !exists(temporary_directory / "out-0005.png") &&
                !exists(temporary_directory / "out.png"));
    expect_failure(
        run_cairn({"render", site_path, "--turntable", "--frames", "3", "-o", temporary_directory / "out.png"}),
        "out-0004.png", "frame 4 of an earlier, longer sequence");
}

TEST_F(OverlayTest, FlyThroughInterpolatesNamedViewsContinuously) {
    Json views = Json::array();
    for (const auto& [name, distance, yaw] : {std::tuple("A", 80, 170), {"B", 50, -170}, {"C", 90, -120}}) {
        views.push_back(
            {{"name", name},
             {"camera",
              {{"target", {512'040, 5'403'025, 100}}, {"distance", distance}, {"yaw", yaw}, {"pitch", -50}}}});
    }
    const Arguments project_arguments{write_project_file(site_path, {{"views", views}}), "--size", "320x240"};
    glm::dvec2 previous_center =
        render_to_png(project_arguments + Arguments{"--fly-through", "--frames", "21"}, "out-0001.png")
            .compute_color_centroid(green);
    for (int frame_number = 2; frame_number <= 21; ++frame_number) {
        const glm::dvec2 current_center =
            TestImage::read_png(temporary_directory / fmt::format("out-{:04}.png", frame_number))
                .compute_color_centroid(green);
        EXPECT_LT(glm::distance(current_center, std::exchange(previous_center, current_center)), 5);
    }
    EXPECT_LT(TestImage::read_png(temporary_directory / "out-0011.png")
                  .compute_difference(render_to_png(project_arguments + Arguments{"--view", "B"})),
              0.001);
    EXPECT_EQ(run_cairn_render({site_path, "--fly-through"}).process_result.exit_code, 2);
}

}  // namespace
}  // namespace cairn::test
