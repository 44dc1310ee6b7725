#include "support/point_file_fixture.h"
#include "writers/e57_writer.h"

#include <fmt/core.h>

#include <numbers>

namespace cairn::test {
namespace {

using PlyTest = PointFileTest;
using PcdTest = PointFileTest;
using E57Test = PointFileTest;
using TiledInputTest = PointFileTest;

TEST_F(PlyTest, ReadsLittleEndianBigEndianAndAscii) {
    expect_scan_matches(cloud, run_cairn_scan({save_file("little.dat", make_ply_file(cloud))}));
    expect_scan_matches(cloud, run_cairn_scan({save_file("big.ply", make_ply_file(cloud, std::endian::big))}));
    const std::string ascii_prefix =
        "ply\r\nformat ascii 1.0\r\ncomment\r\nelement face 2\r\nproperty list uchar int vertex_indices\r\n"
        "element vertex 3000\r\nproperty float z\r\nproperty list uchar int near\r\nproperty float x\r\nproperty float "
        "y\r\n"
        "property uchar diffuse_red\r\nproperty uchar diffuse_green\r\nproperty uchar diffuse_blue\r\n"
        "element edge 1\r\nproperty int a\r\nproperty int b\r\nproperty int c\r\nend_header\r\n3 0 1 2\r\n4 0 1 2 "
        "3\r\n";
    expect_scan_matches(
        cloud,
        run_cairn_scan({save_file(
            "text.ply", ascii_prefix + format_text_rows(cloud, "{z} 2 8 9 {x} {y} {r} {g} {b} \r\n") + "1 2 3\r\n")}));
}

TEST_F(PlyTest, ReadsLeadingFacesListPropertiesAndNormalizedColor) {
    std::string ply_bytes =
        "ply\nformat binary_little_endian 1.0\ncomment \nelement face 2\nproperty list ushort int vertex_indices\n"
        "element vertex 3000\nproperty float64 x\nproperty double y\nproperty list uchar short near\nproperty double "
        "z\n"
        "property float red\nproperty float green\nproperty float blue\nproperty ushort scalar_Intensity\nend_header\n";
    append_bytes(ply_bytes, std::uint16_t{3}, glm::ivec3(0), std::uint16_t{2}, glm::ivec2(0));
    for (const Point& point : cloud) {
        append_bytes(ply_bytes, glm::dvec2(point.position), std::uint8_t{1}, std::int16_t{5}, point.position.z,
                     glm::vec3(point.rgb) / 255.0F, point.intensity);
    }
    const std::string file = save_file("a.ply", ply_bytes);
    expect_scan_matches(cloud, run_cairn_scan({file}));
    expect_scan_matches(cloud, run_cairn_scan({run_conversion({file})}));
    EXPECT_THAT(scan_attributes({file}), Contains("intensity"));
}

TEST_F(PcdTest, ReadsAllDataModesAndSkipsInvalidPoints) {
    for (const char* mode : {"ascii", "binary", "binary_compressed"}) {
        const std::string file = save_file("a.pcd", make_pcd_file(cloud, mode));
        expect_scan_matches(cloud, run_cairn_scan({file}));
        EXPECT_EQ(read_point_table(run_conversion({file})).at("label[1]"), std::vector<double>(cloud.size(), 7));
    }
}

TEST_F(PcdTest, DecompressesLargeDataInChunks) {
    cloud = make_hills({}, 100'000);
    expect_scan_matches(cloud, run_cairn_scan({save_file("a.pcd", make_pcd_file(cloud, "binary_compressed"))}));
}

E57Column make_column(const PointCloud& cloud, E57Column column, const std::function<double(const Point&)>& get_value) {
    for (const Point& point : cloud) column.values.push_back(get_value(point));
    return column;
}

E57TestScan make_cartesian_scan(const PointCloud& cloud) {
    return {
        {make_column(cloud, {"cartesianX", {}, 19, grid_step, -70'000},
                     [](const Point& point) { return point.position.x; }),
         make_column(cloud, {"cartesianY", {}, 61, grid_step, -5}, [](const Point& point) { return point.position.y; }),
         make_column(cloud, {"cartesianZ", {}}, [](const Point& point) { return point.position.z; }),
         make_column(cloud, {"colorRed", {}, 8}, [](const Point& point) { return point.rgb.r; }),
         make_column(cloud, {"colorGreen", {}, 10}, [](const Point& point) { return point.rgb.g; }),
         make_column(cloud, {"colorBlue", {}}, [](const Point& point) { return point.rgb.b / 255.0; })},
        "<colorLimits><colorGreenMinimum/><colorGreenMaximum>255</colorGreenMaximum></colorLimits>"};
}

TEST_F(E57Test, AppliesPosesSphericalCoordinatesAndInvalidStates) {
    cloud = make_hills({-64, 0, 0}, 40'000);
    E57TestScan rotated_scan = make_cartesian_scan(cloud);
    const double half_sqrt2 = std::numbers::sqrt2 / 2;
    rotated_scan.extra_xml += fmt::format(
        "<pose><rotation><w>{0}</w><x/><y/><z>{0}</z></rotation><translation><x>500000</x><y/><z>-3</z></translation></"
        "pose>",
        half_sqrt2);
    for (Point& point : cloud) point.position = {500'000 - point.position.y, point.position.x, point.position.z - 3};
    expect_scan_matches(cloud, run_cairn_scan({save_file("one.e57", make_e57_file({rotated_scan}))}));

    const E57TestScan spherical_scan{{{"sphericalRange", {2, 5, 1000}},
                                      {"sphericalAzimuth", {std::numbers::pi / 2, 0, 0}},
                                      {"sphericalElevation", {0, std::numbers::pi / 2, 0}},
                                      {"sphericalInvalidState", {0, 0, 1}, 2}}};
    cloud.insert(cloud.end(), {{{0, 2, 0}, {0, 0, 0}}, {{0, 0, 5}, {0, 0, 0}}});
    expect_scan_matches(cloud, run_cairn_scan({save_file("two.e57", make_e57_file({rotated_scan, spherical_scan}))}));
}

TEST_F(E57Test, SkipsPageWithChecksumMismatch) {
    std::string e57_bytes = make_e57_file({make_cartesian_scan(make_hills({}, 60'000))});
    e57_bytes[e57_bytes.size() / 2] ^= 1;
    const ProcessResult result = run_cairn_scan({save_file("a.e57", e57_bytes)});
    EXPECT_EQ(result.exit_code, 3);
    EXPECT_THAT(result.stderr_text, AllOf(HasSubstr("a.e57"), HasSubstr("corrupt E57 page at offset 856064")));
    EXPECT_THAT(result.parse_json()["points"].get<int>(), AllOf(testing::Gt(10'000), testing::Lt(60'000)));
}

TEST_F(PointFileTest, ReportsTruncationAtAnyLength) {
    cloud = make_hills({}, 300);
    const std::vector files{make_las_file(cloud),
                            to_laz(make_las_file(cloud)),
                            make_ply_file(cloud),
                            make_pcd_file(cloud, "ascii"),
                            make_pcd_file(cloud, "binary_compressed"),
                            make_e57_file({make_cartesian_scan(cloud)}),
                            "300\n" + format_text_rows(cloud)};

    for (const std::string& complete_file : files) {
        for (std::size_t length = 1; length < complete_file.size() - 60; length += 1 + length / 3) {
            const ProcessResult result = run_cairn_scan({save_file("truncated", complete_file.substr(0, length))});
            EXPECT_THAT(result.exit_code, testing::AnyOf(1, 3)) << complete_file.substr(0, 4) << " at " << length;
            EXPECT_THAT(result.stderr_text, HasSubstr("truncated: "));
        }
    }
}

TEST_F(TiledInputTest, MergesMixedFormatsWithAllAttributes) {
    const PointCloud east_cloud = make_hills({512'064, 5'403'000, 100}, 2000);
    const PointCloud north_cloud = make_hills({512'000, 5'403'064, 100}, 1000);
    const Arguments files{
        save_file("Straße 測量/a.LAS", make_las_file(cloud, {.point_format = 3})),
        save_file("Straße 測量/subdirectory/b.ply", make_ply_file(east_cloud)),
        save_file("Straße 測量/c.csv",
                  "x,y,z,r,g,b,Moisture\n" + format_text_rows(north_cloud, "{x},{y},{z},{r},{g},{b},0.25\n"))};
    save_file("Straße 測量/readme.txt", "Flown in 2024, at 1200 m.\n");
    save_file("Straße 測量/totals.txt", "1 60000 12.5\n2 70000 13.5\n");
    save_file("Straße 測量/._a.LAS", "resource fork");
    for (const PointCloud& tile_cloud : {east_cloud, north_cloud})
        cloud.insert(cloud.end(), tile_cloud.begin(), tile_cloud.end());

    for (const Arguments& sources : {Arguments{temporary_directory / "Straße 測量"}, files,
                                     files + Arguments{temporary_directory / "Straße 測量"}}) {
        expect_scan_matches(cloud, run_cairn_scan(sources));
        EXPECT_EQ(run_cairn_render(sources).get_count("nodes_drawn"), 1);
    }
    const PointTable contents = read_point_table(run_conversion(files));
    EXPECT_EQ(std::ranges::count(contents.at("Moisture"), 0.25), 1000);
    EXPECT_EQ(std::ranges::count_if(contents.at("gps_time"), [](double gps_time) { return gps_time > 0; }), 3000);
}

TEST_F(TiledInputTest, ReportsInvalidTileAndOpensOtherTiles) {
    save_file("tiles/a.las", make_las_file(cloud));
    save_file("tiles/b.laz", "<html>404</html>");
    save_file("tiles/c.las", make_las_file(cloud).substr(0, 100));
    const RenderResult rendering = run_cairn_render({temporary_directory / "tiles"});
    EXPECT_EQ(rendering.process_result.exit_code, 3);
    EXPECT_THAT(rendering.process_result.stderr_text, AllOf(HasSubstr("b.laz"), HasSubstr("c.las")));
    EXPECT_EQ(rendering.get_count("points_drawn"), cloud.size());
}

TEST_F(TiledInputTest, Preserves16BitColorOfTileWithDarkPrefix) {
    for (Point& point : cloud) point.rgb = glm::u16vec3(&point == &cloud[1234] ? 40'000 : 100);
    save_file("tiles/a.las", make_las_file(cloud));
    save_file("tiles/b.las", make_las_file({{cloud.front().position, {65535, 0, 0}}}));
    EXPECT_EQ(std::ranges::count(read_point_table(temporary_directory / "tiles").at("red"), 100), 2999);
}

TEST_F(TiledInputTest, SupportsMoreTilesThanFileDescriptorLimit) {
    for (int tile_index = 0; tile_index < 200; ++tile_index) {
        save_file(fmt::format("tiles/{}.pcd", tile_index),
                  make_pcd_file(make_hills({tile_index * 64, 0, 0}, 20), "binary_compressed"));
    }
    EXPECT_EQ(Process({"prlimit", "--nofile=64", get_program_path(), "info", "--json", temporary_directory / "tiles"})
                  .wait()
                  .parse_json()["points"],
              4000);
}

TEST_F(TiledInputTest, Scales8BitColorWhenMixedWith16Bit) {
    save_file("tiles/a.las", make_las_file(with_colors(make_plane({}, 60, 60),
                                                       [](const glm::dvec3&) { return glm::u16vec3(0, 65535, 0); })));
    save_file("tiles/b.las", make_las_file(make_plane({70, 0, 0}, 60, 60)));
    const TestImage image = run_cairn_render({temporary_directory / "tiles", "--view", "top"}).image;
    EXPECT_GT(image.compute_color_fraction(red), 0.1);
    EXPECT_GT(image.compute_color_fraction(green), 0.1);
}

}  // namespace
}  // namespace cairn::test
