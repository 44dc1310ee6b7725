#include "support/project_fixture.h"
#include "writers/tree_writers.h"

#include <numbers>
#include <random>

namespace cairn::test {
namespace {

using std::numbers::pi;

/// A coordinate system and the transform to it from local east, north, up offsets in meters.
struct LocalFrame {
    std::string unit;
    double meters_per_unit;
    std::string geo_key_record;
    glm::dvec3 origin;
    glm::dvec3 units_per_meter;

    glm::dvec3 to_world(const glm::dvec3& offset) const { return origin + offset * units_per_meter; }
};

std::vector<LocalFrame> make_local_frames() {
    constexpr double meters_per_foot = 0.3048;
    // At latitude 60° N on WGS 84, one degree is 55,800 m in longitude and 111,412 m in latitude.
    constexpr glm::dvec2 meters_per_degree(55'800.0, 111'412.3);
    constexpr double mercator_meters_per_degree = 111'319.49;
    return {
        {"m", 1, make_geo_keys_vlr({{1024, 1}, {3072, 25832}}), {512'000, 5'403'000, 100}, {1, 1, 1}},
        {"ft",
         meters_per_foot,
         make_geo_keys_vlr({{1024, 1}, {3072, 2992}}),
         {636'000, 849'000, 400},
         glm::dvec3(1 / meters_per_foot)},
        {"ft",
         meters_per_foot,
         make_geo_keys_vlr({{1024, 1}, {3072, 2992}, {4096, 5703}}),
         {636'000, 849'000, 400},
         {1 / meters_per_foot, 1 / meters_per_foot, 1}},
        {"m", 1, make_geo_keys_vlr({{1024, 2}, {2048, 4326}}), {10, 60, 100}, {1.0 / meters_per_degree, 1}},
        {"m",
         1,
         make_geo_keys_vlr({{1024, 1}, {3072, 3857}}),
         {1e6, 8'399'737.89, 100},
         {glm::dvec2(1, 2) * mercator_meters_per_degree / meters_per_degree, 1}},
        {"units", 1, make_geo_keys_vlr({}), {5000, 5000, 0}, {1, 1, 1}},
    };
}

/// Returns the height at `position` of a sloped plane with a cone (radius 10, height 6) and a conical pit (radius 4,
/// depth 3).
double compute_ground_height(const glm::dvec2& position) {
    const auto compute_cone_height = [&](const glm::dvec2& center, double radius) {
        return std::max(1 - glm::distance(position, center) / radius, 0.0);
    };
    return 0.1 * position.x + 6 * compute_cone_height({-5, 0}, 10) - 3 * compute_cone_height({12, 3}, 4);
}

struct MeasureTest : ProjectBaseTest {
    LocalFrame frame = make_local_frames().front();

    std::string write_terrain() {
        std::mt19937 generator(3);
        std::uniform_real_distribution<double> distribution(-25, 25);
        PointCloud points(120'000);
        for (std::size_t i = 0; i < points.size(); ++i) {
            const glm::dvec2 position(distribution(generator), distribution(generator));
            const bool is_noise = i % 50 == 0 && has_noise;
            points[i] = {.position = frame.to_world({position, is_noise ? 40 : compute_ground_height(position)}),
                         .classification = is_noise ? std::uint8_t{7} : std::uint8_t{2}};
        }
        return save_file("site.las", make_las_file(points, {.offset = frame.origin,
                                                            .scale = frame.units_per_meter / 1000.0,
                                                            .vlrs = {frame.geo_key_record}}));
    }

    Json make_measurement(const char* kind, std::vector<glm::dvec3> points) const {
        for (glm::dvec3& point : points) point = frame.to_world(point);
        return {{"kind", kind}, {"name", kind}, {"points", to_json_array(points)}};
    }

    Json make_cone_volume_measurement() const {
        return make_measurement("volume", {{-18, -14, -1.8}, {20, -14, 2}, {20, 14, 2}, {0, 18, 0}, {-18, 14, -1.8}});
    }

    Json run_measure(const std::string& source, const std::vector<Json>& measurements,
                     const Arguments& extra_arguments = {}) {
        const ProcessResult result =
            run_cairn(Arguments{"measure", "--json", write_project_file(source, {{"measurements", measurements}})} +
                      extra_arguments);
        EXPECT_EQ(result.exit_code, 0) << result.stderr_text;
        EXPECT_EQ(result.parse_json()["unit"], frame.unit);
        return result.parse_json()["measurements"];
    }

    bool has_noise = false;
};

TEST_F(MeasureTest, DistanceReadsNoNodes) {
    const Path metadata_path =
        write_potree2(ReferenceOctree(make_plane({-5, -5, 0}, 10, 20), 16), temporary_directory / "tree");
    resize_file(metadata_path.parent_path() / "octree.bin", 1);
    const Json distance{{"kind", "distance"}, {"name", "d"}, {"points", {{0, 0, 0}, {3, 4, 0}}}};
    const ProcessResult result = run_cairn(
        {"measure", "--json", write_project_file(metadata_path, {{"measurements", Json::array({distance})}})});
    EXPECT_EQ(result.exit_code, 0) << result.stderr_text;
    EXPECT_EQ(result.parse_json()["measurements"][0]["length"], 5);
}

TEST_F(MeasureTest, MatchesAnalyticValuesInAllUnits) {
    for (const LocalFrame& local_frame : make_local_frames()) {
        frame = local_frame;
        SCOPED_TRACE(fmt::format("{} at {}", local_frame.unit, local_frame.origin.y));
        const Json results = run_measure(
            write_terrain(), {make_measurement("distance", {{0, 0, 0}, {3, 4, 12}, {3, 24, 12}}),
                              make_measurement("area", {{0, 0, 0}, {4, 0, 3}, {4, 10, 3}, {2, 5, 1.5}, {0, 10, 0}}),
                              make_measurement("angle", {{10, 0, 0}, {0, 0, 0}, {5, 5, std::sqrt(50)}}),
                              make_cone_volume_measurement()});
        const auto expect_quantity = [&](std::size_t index, const char* key, double metric_value, int dimension,
                                         double relative_tolerance = 1e-4) {
            const double expected = metric_value / std::pow(local_frame.meters_per_unit, dimension);
            EXPECT_NEAR(results[index].value(key, -1.0), expected, expected * relative_tolerance) << key;
        };
        expect_quantity(0, "length", 33, 1);
        expect_quantity(0, "horizontal", 25, 1);
        expect_quantity(0, "vertical", 12, 1);
        expect_quantity(0, "slope", std::atan2(12, 25) * 180 / pi, 0);
        expect_quantity(1, "area", 37.5, 2);
        expect_quantity(1, "plan_area", 30, 2);
        expect_quantity(2, "angle", 60, 0);
        expect_quantity(3, "cut", pi * 100 * 6 / 3, 3, 0.01);
        expect_quantity(3, "fill", pi * 16 * 3 / 3, 3, 0.01);
        expect_quantity(3, "covered", 100, 0, 0.01);
    }
}

TEST_F(MeasureTest, VolumeUsesBaseHeightAndFiltersAndReportsCoverage) {
    has_noise = true;
    Json fixed_base_volume = make_measurement("volume", {{10, -20, 0}, {20, -20, 0}, {20, -10, 0}, {10, -10, 0}});
    fixed_base_volume["base_height"] = frame.origin.z - 1;
    const Json half_covered_volume =
        make_measurement("volume", {{15, -20, 0}, {35, -20, 0}, {35, -10, 0}, {15, -10, 0}});
    const Json results = run_measure(
        write_terrain(), {make_cone_volume_measurement(), fixed_base_volume, half_covered_volume}, {"--classes", "2"});
    EXPECT_NEAR(results[0]["cut"], pi * 200, pi * 2);
    EXPECT_NEAR(results[1]["cut"], 250, 1);
    EXPECT_NEAR(results[2]["covered"], 50, 4);
    EXPECT_THAT(results[2].value("remark", ""), HasSubstr("has points"));
}

TEST_F(MeasureTest, VolumeUsesTopSurfaceOfVoxels) {
    frame = {"units", 1, "", {}, {1, 1, 1}};
    const std::string tower_path = write_vox_file({60, 60, 30}, [](const Coord& voxel) {
        return voxel.z < 4 || (voxel.x >= 20 && voxel.x < 40 && voxel.y >= 20 && voxel.y < 30 && voxel.z < 24) ? 1 : 0;
    });
    EXPECT_NEAR(run_measure(tower_path,
                            {make_measurement("volume", {{5, 5, 4}, {55, 5, 4}, {55, 55, 4}, {5, 55, 4}})})[0]["net"],
                4000, 20);
}

TEST_F(MeasureTest, OmitsAreaOfSelfIntersectingPolygon) {
    const Json results =
        run_measure(write_terrain(), {make_measurement("area", {{0, 0, 0}, {9, 9, 0}, {9, 0, 0}, {0, 9, 0}}),
                                      make_measurement("area", {{0, 0, 0}, {8, 0, 0}, {8, 0, 3}, {0, 0, 3}})});
    EXPECT_FALSE(results[0].contains("area"));
    EXPECT_THAT(results[0].value("remark", ""), HasSubstr("crosses itself"));
    EXPECT_NEAR(results[1].value("area", 0.0), 24, 1e-6) << "vertical polygon";
}

TEST_F(MeasureTest, ExportEscapesUserTextAndWritesGeoJsonInWgs84) {
    frame.origin = {500'000, 0, 100};
    Json distance_measurement = make_measurement("distance", {{0, 0, 0}, {3, 4, 0}});
    distance_measurement["name"] = "=cmd(), \"é門\"\n0\nEOF %%d";
    const std::string source = write_terrain();
    const Json clockwise_area = make_measurement("area", {{0, 0, 0}, {0, 5, 0}, {5, 0, 0}});
    for (const char* name : {"m.csv", "m.GeoJSON", "m.dxf"})
        run_measure(source, {distance_measurement, clockwise_area}, {"-o", temporary_directory / name});

    EXPECT_THAT(read_file(temporary_directory / "m.csv"),
                AllOf(HasSubstr("\n\"'=cmd(), \"\"é門\"\"\n0\nEOF %%d\",distance,,500000,0,100,m,5,5,0,0,"),
                      HasSubstr("\"LINESTRING Z (500000 0 100, 500003 4 100)\"")));
    EXPECT_THAT(
        read_file(temporary_directory / "m.dxf"),
        AllOf(HasSubstr("\n1\n=cmd(), \"\xe9\\U+9580\" 0 EOF %%%%%%d\n"), HasSubstr("10\n500003\n20\n4\n30\n100\n")));
    const Json features = Json::parse(read_file(temporary_directory / "m.GeoJSON"))["features"];
    EXPECT_EQ(features[0]["properties"]["name"], distance_measurement["name"]);
    expect_near(features[0]["geometry"]["coordinates"][0], {9, 0, 100}, 1e-9);
    const Json ring = features[1]["geometry"]["coordinates"][0];
    EXPECT_EQ(ring.front(), ring.back());
    EXPECT_GT(ring[1][0], ring[0][0]) << "the ring must be counterclockwise, so its first edge points east";
}

TEST_F(MeasureTest, ExportDoesNotOverwriteLayerSource) {
    const std::string layer_path = save_file("points.csv", format_text_rows(cloud));
    expect_failure(run_cairn({"measure", write_project_file(layer_path), "-o", layer_path, "--overwrite"}),
                   "points.csv", "part of the input");
    EXPECT_EQ(read_file(layer_path), format_text_rows(cloud));
}

}  // namespace
}  // namespace cairn::test
