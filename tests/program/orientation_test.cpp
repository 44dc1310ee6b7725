#include "app/engine/project/project_file.h"
#include "loaders/io/file_system.h"
#include "support/project_fixture.h"

#include <glm/matrix.hpp>
#include <glm/trigonometric.hpp>

#include <numbers>

namespace cairn::test {
namespace {

/// Maps east, north and up to a data set's coordinates.
struct DataFrame {
    std::string up_axis{};
    glm::dmat3 axes{1};
    glm::dvec3 origin{0};

    glm::dvec3 to_data(const glm::dvec3& offset) const { return origin + axes * offset; }

    PointCloud to_data(PointCloud cloud) const {
        for (Point& point : cloud) point.position = to_data(point.position);
        return cloud;
    }
};

DataFrame make_y_up_frame() {
    return {"y", {{1, 0, 0}, {0, 0, -1}, {0, 1, 0}}};
}

DataFrame make_camera_frame(const glm::dvec3& origin = glm::dvec3(0)) {
    return {"-y", {{1, 0, 0}, {0, 0, 1}, {0, -1, 0}}, origin};
}

/// The origin is on the WGS 84 ellipsoid, at 30° east.
DataFrame make_geocentric_frame(double latitude_degrees) {
    const double latitude = glm::radians(latitude_degrees);
    const glm::dvec3 up(std::sqrt(0.75) * std::cos(latitude), 0.5 * std::cos(latitude), std::sin(latitude));
    const glm::dvec3 east(-0.5, std::sqrt(0.75), 0);
    const glm::dvec3 radii(6'378'137, 6'378'137, 6'356'752.3142);
    return {"auto", {east, glm::cross(up, east), up}, radii * radii * up / glm::length(radii * up)};
}

/// Returns a red square from -1 to 1, with a green patch in the north-east and a blue cone of radius 0.5 and height 0.6
/// at the center.
PointCloud make_marked_terrain() {
    PointCloud terrain = make_plane({-1, -1, 0}, 2, 64);
    for (Point& point : terrain) {
        point.position.z = 0.6 * std::max(1 - glm::length(point.position) / 0.5, 0.0);
        if (point.position.z > 0) point.rgb = {0, 0, 255};
        if (point.position.x > 0.6 && point.position.y > 0.3) point.rgb = {0, 255, 0};
    }
    return terrain;
}

struct OrientationTest : ProjectBaseTest {
    PointCloud terrain = make_marked_terrain();

    std::string write_terrain(const DataFrame& frame = {}) {
        return save_file(fmt::format("{}.ply", ++file_counter), make_ply_file(frame.to_data(terrain)));
    }

    /// Writes a PLY file with the properties of Gaussian splats.
    std::string write_splats() {
        std::string header = fmt::format("ply\nformat ascii 1.0\nelement vertex {}\n", terrain.size());
        for (const char* name : {"x", "y", "z", "f_dc_0", "f_dc_1", "f_dc_2", "opacity", "scale_0", "scale_1",
                                 "scale_2", "rot_0", "rot_1", "rot_2", "rot_3"})
            header += fmt::format("property float {}\n", name);
        header += "property uchar red\nproperty uchar green\nproperty uchar blue\nend_header\n";
        return save_file("splats.ply", header + format_text_rows(make_camera_frame().to_data(terrain),
                                                                 "{x} {y} {z} 0 0 0 0 0 0 0 1 0 0 0 {r} {g} {b}\n"));
    }

    std::string write_layers(const Json& layers, Json fields = Json::object()) {
        fields.update({{"format", "Cairn project"}, {"version", 1}, {"layers", layers}});
        return save_file(fmt::format("{}.cairn", ++file_counter), fields.dump());
    }

    static TestImage render_view(const Arguments& arguments) {
        const RenderResult result = run_cairn_render(arguments + Arguments{"--point-size", "3"});
        EXPECT_EQ(result.process_result.exit_code, 0) << result.process_result.stderr_text;
        return result.image;
    }

    /// Compares the positions of the colored parts, which do not depend on how points are sampled or drawn.
    static void expect_same_view(const TestImage& actual, const TestImage& expected, double tolerance_pixels = 2) {
        for (const Pixel& color : {red, green, blue}) {
            EXPECT_LT(glm::distance(actual.compute_color_centroid(color), expected.compute_color_centroid(color)),
                      tolerance_pixels);
        }
    }
};

TEST_F(OrientationTest, EachUpAxisShowsDataUpright) {
    const TestImage expected = render_view({write_terrain()});
    for (const DataFrame& frame :
         {make_y_up_frame(), make_camera_frame(), DataFrame{"x", {{0, 1, 0}, {0, 0, 1}, {1, 0, 0}}},
          DataFrame{"-x", {{0, 1, 0}, {0, 0, -1}, {-1, 0, 0}}}, DataFrame{"-z", {{1, 0, 0}, {0, -1, 0}, {0, 0, -1}}}}) {
        SCOPED_TRACE(frame.up_axis);
        expect_same_view(render_view({write_terrain(frame), "--up-axis", frame.up_axis}), expected);
    }
    const ProcessResult result = run_cairn({"info", write_terrain(), "--up-axis", "up"});
    EXPECT_EQ(result.exit_code, 2);
    EXPECT_THAT(result.stderr_text, HasSubstr("--up-axis: invalid up axis \"up\""));
}

TEST_F(OrientationTest, CameraClipAndExportUseCoordinatesOfData) {
    const DataFrame frame = make_y_up_frame();
    const std::string source = write_terrain(frame);
    const glm::dvec3 eye(1, -3, 2);
    const glm::dvec3 target(0.2, 0.3, 0);
    expect_same_view(
        render_view(Arguments{source, "--up-axis", "y", "--clip-z", "..0.1"} +
                    make_camera_arguments(frame.to_data(eye), frame.to_data(target))),
        render_view(Arguments{write_terrain(), "--clip-box", "-9,-0.1,-9,9,9,9"} + make_camera_arguments(eye, target)));
    const Path output_path = temporary_directory / "exported.ply";
    EXPECT_EQ(run_cairn({"export", source, "--up-axis", "y", "-o", output_path}).exit_code, 0);
    expect_scan_matches(frame.to_data(terrain), run_cairn_scan({output_path}));
}

TEST_F(OrientationTest, TurntableAndFlyThroughStayUpright) {
    const auto make_view = [](double yaw) {
        return Json{{"name", "view"},
                    {"camera", {{"target", {0, 0, 0}}, {"distance", 3}, {"yaw", yaw}, {"pitch", -40}}}};
    };
    for (const char* path_option : {"--turntable", "--fly-through"}) {
        const auto render_second_frame = [&](const DataFrame& frame) {
            const std::string project =
                write_layers({{{"sources", {write_terrain(frame)}}, {"up_axis", frame.up_axis}}},
                             {{"views", {make_view(0), make_view(90)}}});
            EXPECT_EQ(run_cairn({"render", project, path_option, "--frames", "3", "--size", "200x150", "--no-edl", "-o",
                                 temporary_directory / "frame.png"})
                          .exit_code,
                      0);
            return TestImage::read_png(temporary_directory / "frame-0002.png");
        };
        expect_same_view(render_second_frame(make_y_up_frame()), render_second_frame({"z"}));
    }
}

TEST_F(OrientationTest, DetectsCameraFrameOnlyInPcdOfDepthCamera) {
    const auto write_pcd = [&](const DataFrame& frame) {
        return save_file(fmt::format("{}.pcd", ++file_counter), make_pcd_file(frame.to_data(terrain), "binary"));
    };
    const TestImage expected = render_view({write_terrain()});
    const std::string camera_source = write_pcd(make_camera_frame({0, 0.5, 3}));
    expect_same_view(render_view({camera_source, "--view", "iso"}), expected);
    const TestImage sensor_view = render_view({camera_source});
    EXPECT_NEAR(sensor_view.compute_color_centroid(blue).x, sensor_view.size.x / 2.0, 3);
    EXPECT_LT(sensor_view.compute_color_fraction(red), 0.7 * expected.compute_color_fraction(red))
        << "the default view must be nearly horizontal";
    for (const glm::dvec3 origin : {glm::dvec3(0, 0, -1.8), {0, 0, 0.5}, {0, 0, 400}, {512'000, 5'403'000, 100}})
        expect_same_view(render_view({write_pcd({.origin = origin})}), expected);
    expect_same_view(render_view({write_pcd({.origin = {0, 0, 3}}), "--up-axis", "z"}), expected);
}

TEST_F(OrientationTest, UpAxisOfSplatsSurvivesCacheAndConversion) {
    const std::string source = write_splats();
    const TestImage expected = render_view({write_terrain()});
    expect_same_view(render_view({source}), expected);
    const Arguments cache_arguments{source, "--memory", "1M", "--cache-dir", temporary_directory / "cache"};
    for (int run = 0; run < 2; ++run) expect_same_view(render_view(cache_arguments), expected);
    EXPECT_FALSE(is_empty(temporary_directory / "cache"));
    expect_same_view(render_view({run_conversion({source})}), expected);
    const std::string voxels = convert_to_cvox({source, "--voxel-size", "0.1"});
    EXPECT_EQ(render_view({voxels}).compute_difference(render_view({voxels, "--up-axis", "-y"})), 0);
}

TEST_F(OrientationTest, LevelsGeocentricDataWithNorthUp) {
    const std::string local_source = write_terrain();
    const std::string undeclared_source = write_terrain(make_geocentric_frame(-47));
    const std::string declared_source =
        save_file("equator.las", make_las_file(make_geocentric_frame(0.1).to_data(terrain),
                                               {.vlrs = {make_geo_keys_vlr({{1024, 3}, {2048, 4978}})}}));
    for (const char* view : {"top", "iso"}) {
        const TestImage expected = render_view({local_source, "--view", view});
        expect_same_view(render_view({undeclared_source, "--view", view}), expected, 3);
        expect_same_view(render_view({declared_source, "--view", view}), expected, 3);
    }
}

TEST_F(OrientationTest, PlanViewHasWorldFileOnlyInXyPlane) {
    const auto render_plan = [&](const Arguments& arguments) {
        const ProcessResult result =
            run_cairn(Arguments{"render", "--pixel-size", "0.02", "--no-edl", "-o", temporary_directory / "plan.png"} +
                      arguments);
        EXPECT_EQ(result.exit_code, 0);
        EXPECT_NE(exists(temporary_directory / "plan.pgw"),
                  result.stderr_text.find("no world file") != std::string::npos);
        return TestImage::read_png(temporary_directory / "plan.png");
    };
    const TestImage expected = render_plan({write_terrain()});
    EXPECT_TRUE(exists(temporary_directory / "plan.pgw"));
    expect_same_view(render_plan({write_terrain(make_y_up_frame()), "--up-axis", "y"}), expected);
    EXPECT_FALSE(exists(temporary_directory / "plan.pgw"));
    render_plan({write_terrain(make_geocentric_frame(50))});
    EXPECT_FALSE(exists(temporary_directory / "plan.pgw"));
}

TEST_F(OrientationTest, MeasuresHeightsAlongUpAxis) {
    const std::string distant_source = write_terrain({.origin = {0, 100, 0}});
    for (const auto& [frame, is_second_layer] : {std::pair(make_y_up_frame(), false),
                                                 {make_camera_frame(), false},
                                                 {make_geocentric_frame(-47), false},
                                                 {make_y_up_frame(), true}}) {
        SCOPED_TRACE(frame.up_axis);
        // Markup has the coordinates of the first layer.
        const DataFrame markup_frame = is_second_layer ? DataFrame{} : frame;
        const auto make_measurement = [&](const char* kind, std::vector<glm::dvec3> points) {
            for (glm::dvec3& point : points) point = markup_frame.to_data(point);
            return Json{{"kind", kind}, {"points", to_json_array(points)}};
        };
        const Json volume = make_measurement("volume", {{-0.8, 0, 0}, {0, -0.8, 0}, {0.8, 0, 0}, {0, 0.8, 0}});
        Json level_volume = volume;
        level_volume["base_height"] = -1;
        Json layers{{{"sources", {write_terrain(frame)}}, {"up_axis", frame.up_axis}}};
        if (is_second_layer) layers.insert(layers.begin(), Json{{"sources", {distant_source}}});
        const Json measurements{make_measurement("distance", {{0, 0, 0}, {3, 4, 12}}), volume, level_volume};
        const Json results = run_cairn({"measure", "--json", write_layers(layers, {{"measurements", measurements}})})
                                 .parse_json()["measurements"];
        constexpr double cone_volume = std::numbers::pi * 0.25 * 0.6 / 3;
        EXPECT_NEAR(results[0]["horizontal"].get<double>(), 5, 1e-4);
        EXPECT_NEAR(results[0]["vertical"].get<double>(), 12, 1e-4);
        EXPECT_NEAR(results[1]["plan_area"].get<double>(), 1.28, 1e-4);
        EXPECT_NEAR(results[1]["cut"].get<double>(), cone_volume, 0.05 * cone_volume);
        EXPECT_NEAR(results[2]["cut"].get<double>(), 1.28 + cone_volume, 0.05 * cone_volume);
    }
}

TEST_F(OrientationTest, SliceOfProjectAppliesAlongItsAxis) {
    const DataFrame frame = make_y_up_frame();
    const std::string project = write_layers({{{"sources", {write_terrain(frame)}}, {"up_axis", "y"}}},
                                             {{"clip", {{"heights", {0.3001, nullptr}}, {"heights_axis", "y"}}}});
    write_project(read_project(project), project);
    const Path output_path = temporary_directory / "slice.ply";
    EXPECT_EQ(run_cairn({"export", project, "-o", output_path}).exit_code, 0);
    std::erase_if(terrain, [](const Point& point) { return point.position.z < 0.3001; });
    expect_scan_matches(frame.to_data(terrain), run_cairn_scan({output_path}));
    EXPECT_EQ(run_cairn_render({project}).get_count("points_drawn"), terrain.size());
}

TEST_F(OrientationTest, ProjectWithoutUpAxisKeepsItsCamera) {
    const std::string source = write_splats();
    const std::string project =
        write_project_file(source, {{"camera", {{"target", {0, 0, 0}}, {"distance", 4}, {"yaw", 0}, {"pitch", 0}}}});
    const Arguments below_arguments = make_camera_arguments({0, -4, 0}, {0, 0, 0});
    expect_same_view(render_view({project}), render_view(Arguments{source, "--up-axis", "z"} + below_arguments), 0.01);
    expect_same_view(render_view({project, "--up-axis", "auto", "--view", "iso"}), render_view({source}), 0.01);
}

TEST_F(OrientationTest, SavesDetectedUpAxis) {
    FileSystem file_system;
    Scene scene(file_system, {});
    scene.open_layers({write_splats()});
    scene.open_layers({write_terrain()});
    ASSERT_TRUE(wait_until([&] {
        scene.process_completed_loads();
        return scene.get_pending_count() == 0;
    }));
    Project project;
    project.layers.assign(scene.get_layers().begin(), scene.get_layers().end());
    write_project(project, temporary_directory / "saved.cairn");
    const Json layers = Json::parse(read_file(temporary_directory / "saved.cairn"))["layers"];
    EXPECT_EQ(layers[0]["up_axis"], "-y");
    EXPECT_FALSE(layers[1].contains("up_axis"));
}

TEST_F(OrientationTest, SelectsFurtherLayerAtItsRotatedPosition) {
    const std::string first_source = write_terrain();
    for (Point& point : terrain) point.position.y += 50;
    const std::string project = write_layers(
        {{{"sources", {first_source}}}, {{"sources", {write_terrain(make_y_up_frame())}}, {"up_axis", "y"}}});
    const auto count_points_near = [&](const glm::dvec3& target) {
        return run_cairn_render(Arguments{project} + make_camera_arguments(target + glm::dvec3(5, 0, 0), target))
            .get_count("points_drawn");
    };
    EXPECT_EQ(count_points_near({0, 50, 0}), terrain.size());
    EXPECT_EQ(count_points_near({0, 0, -50}), 0);
}

TEST_F(OrientationTest, RotatesFurtherLayerUpright) {
    const std::string first_source = write_terrain();
    for (Point& point : terrain) point.position.y += 3;
    const TestImage expected =
        render_view({write_layers({{{"sources", {first_source}}}, {{"sources", {write_terrain()}}}})});
    expect_same_view(render_view({write_layers({{{"sources", {first_source}}},
                                                {{"sources", {write_terrain(make_y_up_frame())}}, {"up_axis", "y"}}})}),
                     expected);
}

}  // namespace
}  // namespace cairn::test
