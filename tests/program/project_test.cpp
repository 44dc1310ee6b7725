#include "app/engine/project/project_file.h"
#include "support/project_fixture.h"
#include "support/test_http_server.h"

namespace cairn::test {
namespace {

/// Golden project file written by the first release. Every later release must be able to read it.
constexpr std::string_view version_1_json = R"({
  "format": "Cairn project",
  "version": 1,
  "layers": [
    {"sources": ["data/hills.las"], "visible": true},
    {"sources": ["data/gone.csv"], "visible": false, "columns": "y,x,z", "grid": "heat", "voxel_size": 0.5}
  ],
  "camera": {"target": [512030.0, 5403030.0, 100.0], "distance": 80.0, "yaw": 0.0, "pitch": -90.0},
  "size": [300, 200],
  "settings": {
    "budget": "auto", "point-size": 3, "point-scale": 1, "color": "elevation", "color-map": "magma",
    "color-range": "95..104.5", "gamma": 1.5, "brightness": 1, "edl": false, "edl-strength": 1, "background": "#102030",
    "legend": false, "scale-bar": false, "axes": false, "measurements": false, "fog-density": 1, "fog-color": "smoke",
    "fov": 50, "ortho": true, "boxes": false, "tiles": false
  },
  "clip": {
    "outside": false,
    "box": {"min": [512005.0, 5403005.0, 0.0], "max": [512060.0, 5403050.0, 500.0], "turn": 0.0},
    "heights": [null, 103.0],
    "polygon": [[512000.0, 5403000.0, 100.0], [512090.0, 5403000.0, 101.0], [512000.0, 5403090.0, 102.0]]
  },
  "classes": [2, 200],
  "ranges": [{"attribute": "red", "range": [20.0, null]}],
  "views": [{"name": "Gate", "ortho": true,
             "camera": {"target": [512010.0, 5403020.0, 100.0], "distance": 30.0, "yaw": 90.0, "pitch": 0.0}}],
  "measurements": [
    {"kind": "distance", "name": "Fence", "note": "", "points": [[512010.0, 5403010.0, 100.0], [512013.0, 5403014.0, 100.0]]},
    {"kind": "volume", "name": "Heap", "note": "wet", "base_height": 90.0,
     "points": [[512010.0, 5403010.0, 100.0], [512020.0, 5403010.0, 100.0], [512010.0, 5403020.0, 100.0]]}
  ],
  "profile": {"line": [[512000.0, 5403020.0, 100.0], [512064.0, 5403030.0, 100.0]], "width": 4.0},
  "coordinate_system": {"definition": "", "name": "site", "is_geographic": false,
                        "horizontal": {"name": "foot", "metres": 0.3048}, "vertical": {"name": "unknown", "metres": 0.0}}
})";

struct ProjectFileTest : ProjectBaseTest {
    std::string hills_path = save_file("job/data/hills.las", make_las_file(cloud, {7, 4}));
    std::string project_path = save_file("job/work.cairn", std::string(version_1_json));
    Arguments filter_arguments{"--clip-box",     "512005,5403005,0,512060,5403050,500",
                               "--clip-z",       "..103",
                               "--classes",      "2,200",
                               "--where",        "red=20..",
                               "--clip-polygon", "512000,5403000,512090,5403000,512000,5403090"};

    TestImage render_to_png(const Arguments& arguments) const {
        const ProcessResult result = run_cairn(Arguments{"render", "-o", temporary_directory / "out.png"} + arguments);
        EXPECT_EQ(result.exit_code, 0) << result.stderr_text;
        return TestImage::read_png(temporary_directory / "out.png");
    }

    PointTable run_and_read_output(const Arguments& arguments) const {
        const ProcessResult result =
            run_cairn(arguments + Arguments{"-o", temporary_directory / "out.las", "--overwrite"});
        EXPECT_EQ(result.exit_code, 0) << result.stderr_text;
        return read_point_table(temporary_directory / "out.las");
    }
};

TEST_F(ProjectFileTest, Version1MatchesEquivalentOptions) {
    const Arguments equivalent_arguments =
        filter_arguments + Arguments{hills_path,  "--size",    "300x200",     "--point-size", "3",
                                     "--color",   "elevation", "--color-map", "magma",        "--color-range",
                                     "95..104.5", "--gamma",   "1.5",         "--no-edl",     "--background",
                                     "#102030",   "--fov",     "50",          "--ortho"};
    const TestImage image = render_to_png({project_path});
    EXPECT_LT(image.compute_color_fraction(image.at(0, 0)), 0.98);
    EXPECT_EQ(image.compute_difference(render_to_png(
                  equivalent_arguments + Arguments{"--eye", "512030,5403030,180", "--target", "512030,5403030,100"})),
              0);
    EXPECT_EQ(
        render_to_png({project_path, "--view", "Gate"})
            .compute_difference(render_to_png(
                equivalent_arguments + Arguments{"--eye", "512040,5403020,100", "--target", "512010,5403020,100"})),
        0);
    EXPECT_EQ(render_to_png({project_path, "--view", "front", "--no-ortho"})
                  .compute_difference(render_to_png(equivalent_arguments + Arguments{"--view", "front", "--no-ortho"})),
              0);
    expect_same_points(run_and_read_output({"export", project_path}),
                       run_and_read_output(Arguments{"export", hills_path} + filter_arguments));
    expect_same_points(run_and_read_output({"profile", project_path}),
                       run_and_read_output(
                           Arguments{"profile", hills_path, "--line", "512000,5403020,512064,5403030", "--width", "4"} +
                           filter_arguments));
    EXPECT_EQ(run_cairn({"measure", project_path, "--json"}).parse_json()["measurements"][0]["length"], 5);
}

TEST_F(ProjectFileTest, SaveRoundTripsWithRelativePathsAndWithoutCredentials) {
    Project loaded_project = read_project(project_path);
    loaded_project.layers.push_back({{"https://user:secret@example.org/a/ept.json?signature=secret"}, {}});
    write_project(loaded_project, temporary_directory / "job/saved.cairn");
    rename(temporary_directory / "job", temporary_directory / "moved");

    Json expected = Json::parse(version_1_json);
    expected["layers"].push_back(
        {{"sources", {"https://example.org/a/ept.json"}}, {"visible", true}, {"up_axis", "auto"}});
    Json actual = Json::parse(read_file(temporary_directory / "moved/saved.cairn"));
    // Later releases may write additional settings.
    for (const auto& [key, value] : actual["settings"].items()) expected["settings"].emplace(key, value);
    EXPECT_EQ(actual, expected);
    EXPECT_EQ(read_project(temporary_directory / "moved/saved.cairn").layers[0].uris[0],
              canonical(temporary_directory / "moved/data/hills.las"));
}

TEST_F(ProjectFileTest, ReportsMissingLayerAndRendersOtherLayers) {
    Json json = Json::parse(version_1_json);
    json["layers"][1]["visible"] = true;
    const RenderResult rendering = run_cairn_render({save_file("job/work.cairn", json.dump())});
    EXPECT_EQ(rendering.process_result.exit_code, 3);
    EXPECT_THAT(rendering.process_result.stderr_text, HasSubstr("gone.csv"));
    EXPECT_GT(rendering.get_count("points_drawn"), 0);
    const Json measure_output = run_cairn({"measure", project_path, "--json"}).parse_json();
    EXPECT_EQ(measure_output["unit"], "ft");
    EXPECT_FALSE(measure_output["measurements"][1].contains("cut"));
    EXPECT_THAT(measure_output["measurements"][1].value("remark", ""), HasSubstr("gone.csv"));
}

TEST_F(ProjectFileTest, OptionsOverrideProjectValues) {
    const Arguments override_arguments{"--clip-z", "101..", "--where", "red=..10", "--classes", "200"};
    expect_same_points(run_and_read_output(Arguments{"export", project_path} + override_arguments),
                       run_and_read_output(Arguments{"export", hills_path} + override_arguments));
    const std::string color_range_project =
        write_project_file(hills_path, {{"settings", {{"color", "elevation"}, {"color-range", "0..1"}}}});
    EXPECT_EQ(run_cairn_render({color_range_project, "--color", "green"})
                  .image.compute_difference(run_cairn_render({hills_path, "--color", "green"}).image),
              0);
    EXPECT_EQ(run_cairn_render({color_range_project, "--voxel-size", "2"}).get_count("points_drawn"),
              run_cairn_render({hills_path, "--voxel-size", "2"}).get_count("points_drawn"));
}

TEST_F(ProjectFileTest, FilterOnMissingAttributeIsIgnoredOrRejected) {
    const std::string ply_path = save_file("no_classes.ply", make_ply_file(cloud));
    const std::string ply_project =
        write_project_file(ply_path, {{"classes", {2}}, {"settings", {{"color", "intensity"}}}});
    EXPECT_EQ(run_cairn_render({ply_project}).get_count("points_drawn"), cloud.size());
    EXPECT_EQ(run_and_read_output({"export", ply_project}).at("x").size(), cloud.size());
    expect_failure(run_cairn({"export", ply_project, hills_path, "-o", temporary_directory / "both.las"}),
                   "no_classes.ply", "classification");
}

TEST_F(ProjectFileTest, RejectsInvalidProjectAndNewerVersionWithMessage) {
    for (const auto& [pointer, value, expected_message] : std::vector<std::tuple<std::string, Json, std::string>>{
             {"/version", 2, "project version 2 (expected 1); a newer version"},
             {"/format", "other", "not a Cairn project"},
             {"/settings/fov", 900, "fov: 900 is out of range (expected 0.1 to 170)"},
             {"/settings/rasterizer", "cpu", "unknown project setting \"rasterizer\""},
             {"/measurements/1/points", Json::array(), "0 points (expected 3 to 1000)"},
             {"/measurements/0/kind", "weight", "unknown measurement kind \"weight\""},
             {"/classes/0", 256, "invalid class 256"},
             {"/camera/distance", 0, "distance is 0"},
             {"/layers/0/up_axis", "north", "invalid up axis \"north\""},
             {"/clip/heights_axis", "", "heights_axis is \"\" (expected x, y or z)"},
             {"/layers", 7, "invalid JSON"},
         }) {
        Json json = Json::parse(version_1_json);
        json[Json::json_pointer(pointer)] = value;
        expect_failure(run_cairn_render({save_file("job/invalid.cairn", json.dump())}).process_result, "invalid.cairn",
                       expected_message);
    }
    expect_failure(
        run_cairn_render({save_file("job/truncated.cairn", std::string(version_1_json.substr(0, 700)))}).process_result,
        "truncated.cairn", "invalid JSON");
}

TEST_F(ProjectFileTest, ExportsExactlyPointsInRotatedClipBox) {
    const Json box{{"min", {512'010, 5'403'025, 0}}, {"max", {512'050, 5'403'035, 101.0005}}, {"turn", 30}};
    const PointTable all_rows = read_point_table(hills_path);
    for (const bool keeps_outside : {false, true}) {
        const PointTable expected = filter_rows(all_rows, [&](const auto& get_value) {
            const glm::dvec2 offset(get_value("x") - 512'030, get_value("y") - 5'403'030);
            const glm::dvec2 box_axis(std::sqrt(0.75), 0.5);
            return keeps_outside !=
                   (std::abs(glm::dot(offset, box_axis)) <= 20 &&
                    std::abs(offset.y * box_axis.x - offset.x * box_axis.y) <= 5 && get_value("z") < 101.0005);
        });
        expect_same_points(
            run_and_read_output({"export", write_project_file(run_conversion({hills_path}),
                                                              {{"clip", {{"box", box}, {"outside", keeps_outside}}}})}),
            expected);
    }
}

TEST_F(ProjectFileTest, SendsCredentialsOnlyToServersOnCommandLine) {
    const TestHttpServer server(temporary_directory / "job",
                                [](const RecordedRequest& request, MockResponse& response) {
                                    if (!request.target.ends_with("?signed")) response = {403};
                                });
    const std::string url = server.get_url("data/hills.las");
    expect_failure(run_cairn_render({write_project_file(url), "--header", "Key: secret"}).process_result, "hills.las",
                   "HTTP 403");
    for (const RecordedRequest& request : server.get_requests()) EXPECT_FALSE(request.headers.contains("Key"));
    const RenderResult authorized_rendering = run_cairn_render({write_project_file(url), url + "?signed"});
    EXPECT_EQ(authorized_rendering.process_result.exit_code, 0) << authorized_rendering.process_result.stderr_text;
    EXPECT_EQ(authorized_rendering.get_count("points_drawn"), cloud.size());
}

}  // namespace
}  // namespace cairn::test
