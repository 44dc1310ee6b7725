#include "support/point_file_fixture.h"
#include "support/test_http_server.h"
#include "writers/tree_writers.h"

#include <random>

namespace cairn::test {
namespace {

using LasTest = PointFileTest;
using LazTest = PointFileTest;

/// Randomizes all bytes except the position in each of the `point_count` records. No float field becomes NaN.
void randomize_attributes(std::string& las_bytes, std::size_t point_count, const LasOptions& options) {
    std::mt19937 generator(5);
    const std::size_t record_length = get_las_record_length(options);
    for (std::size_t record_offset = las_bytes.size() - point_count * record_length; record_offset < las_bytes.size();
         record_offset += record_length) {
        for (std::size_t byte_index = 12; byte_index < record_length; ++byte_index)
            las_bytes[record_offset + byte_index] = static_cast<char>(generator() & (byte_index < 20 ? 0xffU : 0x3fU));
    }
}

TEST_F(LasTest, ConversionIsLosslessForAllPointFormats) {
    for (int format = 0; format <= 10; ++format) {
        const LasOptions options{
            .point_format = format, .minor_version = std::clamp(format, 0, 4), .extra_byte_count = 2};
        std::string las_bytes = make_las_file(cloud, options);
        randomize_attributes(las_bytes, cloud.size(), options);
        const PointTable original_contents = read_point_table(save_file("in.las", las_bytes));
        ASSERT_EQ(original_contents.at("extra[1]").size(), cloud.size());
        expect_same_points(read_point_table(run_conversion({temporary_directory / "in.las"})), original_contents);
        expect_same_points(
            read_point_table(run_conversion({save_file("in.laz", to_laz(las_bytes, 700)), "--compress"})),
            original_contents);
    }
}

TEST_F(LasTest, DecodesFieldsPerSpecification) {
    const std::string file = save_file("a.las", make_las_file(cloud, {.point_format = 7, .minor_version = 4}));
    expect_scan_matches(cloud, run_cairn_scan({file}));
    const PointTable contents = read_point_table(run_conversion({file}));
    EXPECT_EQ(std::ranges::max(contents.at("classification")), 200);
    EXPECT_EQ(std::ranges::max(contents.at("gps_time")), 3e8 + 1e-6 * 2999);
    EXPECT_THAT(contents.at("return_number"), testing::Each(1));

    const TestImage classification_image = run_cairn_render({file, "--view", "top", "--color", "classification"}).image;
    EXPECT_NE(classification_image.at(200, 120), classification_image.at(120, 120));
}

TEST_F(LasTest, ToleratesIncorrectHeaderBounds) {
    const TestImage expected_image = run_cairn_render({save_file("correct_bounds.las", make_las_file(cloud))}).image;
    for (const std::array<double, 6>& bounds :
         {std::array<double, 6>{}, {512'060, 512'004, 5'403'063.9, 5'403'000.1, 110, 101}, {9, 1, 9, 1, 9, 1}}) {
        std::string las_bytes = make_las_file(cloud);
        overwrite_bytes(las_bytes, 179, bounds);
        const std::string file = save_file("incorrect_bounds.las", las_bytes);
        expect_scan_matches(cloud, run_cairn_scan({run_conversion({file})}));
        const RenderResult rendering = run_cairn_render({file});
        EXPECT_EQ(rendering.get_count("points_drawn"), cloud.size());
        EXPECT_NEAR(rendering.image.compute_transparent_fraction(), expected_image.compute_transparent_fraction(),
                    0.03);
    }
}

TEST_F(LasTest, PreservesCoordinatesOfTilesWithSmallScalesAndLargeOffsets) {
    // The second `shift` exceeds the 32-bit coordinate range of the first tile. The third is not aligned to its
    // quantization grid.
    for (const glm::dvec3 shift : {glm::dvec3(100, 0, 0), {9e5, 0, 0}, {100.00003, 0, 0}}) {
        const PointCloud second_cloud = make_hills(glm::dvec3(512'000, 5'403'000, 100) + glm::floor(shift), 2000);
        save_file("tiles/a.las",
                  make_las_file(cloud, {.offset = glm::dvec3(4e5, 5.3e6, 0), .scale = glm::dvec3(1e-4)}));
        save_file("tiles/b.las", make_las_file(second_cloud, {.offset = glm::dvec3(512'000, 5'403'000, 0) + shift}));
        const PointTable merged_contents = read_point_table(run_conversion({temporary_directory / "tiles"}));
        const PointTable second_tile_contents = read_point_table(temporary_directory / "tiles/b.las");
        ASSERT_EQ(merged_contents.at("x").size(), 5000);
        EXPECT_THAT(std::vector(merged_contents.at("x").begin() + 3000, merged_contents.at("x").end()),
                    testing::Pointwise(testing::DoubleNear(1e-8), second_tile_contents.at("x")));
    }
}

TEST_F(LasTest, RendersGeographicCoordinatesToScaleAndReportsDegrees) {
    // At latitude 60° N this is a square with 111 m sides.
    PointCloud square_cloud = make_plane({}, 1, 100);
    for (Point& point : square_cloud) {
        point.position =
            glm::dvec3(10, 60, 50) + point.position * glm::dvec3(0.002, 0.001, 0) + glm::dvec3(0, 0, point.position.x);
    }
    const std::string file = save_file(
        "a.las", make_las_file(square_cloud,
                               {.scale = {1e-7, 1e-7, 0.001}, .vlrs = {make_geo_keys_vlr({{1024, 2}, {2048, 4326}})}}));
    PointCloud steep_cloud = square_cloud;
    for (Point& point : steep_cloud) point.position.z += (point.position.y - 60) * 1e4;
    EXPECT_EQ(run_cairn_scan({save_file("no_crs.las", make_las_file(steep_cloud, {.scale = {1e-7, 1e-7, 0.001}}))})
                  .parse_json()["horizontal_unit"],
              "degree");
    for (const std::string& source : {file, run_conversion({file})}) {
        expect_scan_matches(square_cloud, run_cairn_scan({source}), true, 1e-7);
        EXPECT_EQ(run_cairn_scan({source}).parse_json()["horizontal_unit"], "degree");
        const TestImage image = run_cairn_render({source, "--eye", "10.001,60.0005,161", "--target",
                                                  "10.001,60.0005,50", "--fov", "90", "--ortho"})
                                    .image;
        EXPECT_NEAR(image.compute_color_fraction(red) * 320 * 240, 120 * 120, 900);
        EXPECT_EQ(image.crop({104, 64}, {112, 112}).compute_color_fraction(red), 1);
    }
}

TEST_F(LasTest, ReportsUnitsWithoutAffectingImage) {
    const TestImage reference_image = run_cairn_render({save_file("no_crs.las", make_las_file(cloud))}).image;
    for (const auto& [record, expected_units] : std::map<std::string, std::string>{
             {make_geo_keys_vlr({{1024, 1}, {3072, 2992}, {4096, 6360}}), "foot, US survey foot"},
             {make_geo_keys_vlr({{1024, 1}, {3072, 32767}, {3076, 9002}, {4099, 9001}}), "foot, metre"},
             {make_las_vlr("LASF_Projection", 2112, R"(LOCAL_CS["site",UNIT["metre",1]])"), "metre, unknown"},
             {make_las_vlr("LASF_Projection", 2112, "PROJCS[invalid"), "unknown, unknown"},
             {make_las_vlr("other", 1, ""), "unknown, unknown"},
         }) {
        const std::string file = save_file("a.las", make_las_file(cloud, {.vlrs = {record}}));
        for (const std::string& source : {file, run_conversion({file})}) {
            const nlohmann::json info = run_cairn_scan({source}).parse_json();
            EXPECT_EQ(info["horizontal_unit"].get<std::string>() + ", " + info["vertical_unit"].get<std::string>(),
                      expected_units);
        }
        EXPECT_EQ(run_cairn_render({file}).image.compute_difference(reference_image), 0);
    }
}

TEST_F(LasTest, Supports64BitPointCount) {
    constexpr std::uint64_t point_count = 5'000'000'000;
    std::string las_bytes = make_las_file(cloud, {.point_format = 6, .minor_version = 4});
    overwrite_bytes(las_bytes, 247, point_count);
    const std::string file = save_file("sparse.las", las_bytes);
    extend_sparse_file(file, 375 + 30 * point_count);
    EXPECT_EQ(run_cairn({"info", file, "--json"}).parse_json()["points"], point_count);
}

TEST_F(LasTest, DetectsColorDepthFromSamplesAcrossFile) {
    const PointCloud dark_prefix_cloud = with_colors(make_plane({}, 64, 800), [](const glm::dvec3& position) {
        return glm::u16vec3(position.y < 36 ? 0 : 0x8080, 0, 0);
    });
    const std::string file = save_file("a.las", make_las_file(dark_prefix_cloud));
    EXPECT_NEAR(run_cairn_scan({file}).parse_json()["mean_rgb"][0], 128 * 28.0 / 64, 0.2);
    EXPECT_GT(run_cairn_render({file, "--view", "top"}).image.compute_color_fraction({128, 0, 0, 255}), 0.2);
}

TEST_F(LasTest, InitialViewUsesInlierBoundsAndNonConstantAttribute) {
    PointCloud black_cloud = with_colors(cloud, [](const glm::dvec3&) { return glm::u16vec3(0); });
    black_cloud.push_back({{400'000, 5'400'000, 9000}, {0, 0, 0}});
    const std::string file = save_file("a.las", make_las_file(black_cloud));
    for (const std::string& source : {file, run_conversion({file})}) {
        const TestImage image = run_cairn_render({source}).image;
        EXPECT_LT(image.compute_transparent_fraction(), 0.85);
        EXPECT_GT(image.compute_fraction([](const Pixel& pixel) { return pixel.g > 200; }), 0.01);
    }
}

TEST_F(LasTest, PreservesExtraBytesTypeScaleAndOffset) {
    const std::string fields = make_extra_bytes_descriptor(4, "Echo width", 0.1, 50) +
                               make_extra_bytes_descriptor(1, "flag") + make_extra_bytes_descriptor(7, "serial");
    std::string las_bytes =
        make_las_file({Point{}}, {.extra_byte_count = 11, .vlrs = {make_las_vlr("LASF_Spec", 4, fields)}});
    las_bytes.resize(las_bytes.size() - 11);
    append_bytes(las_bytes, std::int16_t{-30}, std::uint8_t{7}, std::uint64_t{1} << 50U);
    const std::string directory = run_conversion({save_file("a.las", las_bytes)});

    const PointTable contents = read_point_table(directory);
    EXPECT_EQ(contents.at("Echo width").front(), 47);
    EXPECT_EQ(contents.at("flag").front(), 7);
    EXPECT_EQ(contents.at("serial").front(), 0x1p50);
    EXPECT_THAT(run_cairn_scan({directory}).parse_json()["attribute_types"].get<Arguments>(), Contains("uint64"));
}

TEST_F(LasTest, ReadsCompleteRecordsOfTruncatedFile) {
    const std::string las_bytes = make_las_file(cloud);
    const RenderResult rendering =
        run_cairn_render({save_file("truncated.las", las_bytes.substr(0, las_bytes.size() - 26 * 1000UL - 5))});
    EXPECT_EQ(rendering.process_result.exit_code, 3);
    EXPECT_THAT(rendering.process_result.stderr_text,
                AllOf(HasSubstr("truncated.las"), HasSubstr("found 1999 of the 3000 points")));
    EXPECT_EQ(rendering.get_count("points_drawn"), 1999);
}

TEST_F(LazTest, SkipsOnlyCorruptChunks) {
    for (const LasOptions& options : {LasOptions{.point_format = 3}, {.point_format = 7, .minor_version = 4}}) {
        const std::string laz_bytes = to_laz(make_las_file(cloud, options), 500);
        const auto expect_point_count = [&](const std::string& corrupt_bytes, int min_count, int max_count) {
            const ProcessResult result = run_cairn_scan({save_file("a.laz", corrupt_bytes)});
            EXPECT_EQ(result.exit_code, min_count == 3000 ? 0 : 3) << result.stderr_text;
            EXPECT_THAT(result.parse_json()["points"].get<int>(), AllOf(testing::Ge(min_count), testing::Le(max_count)))
                << result.stderr_text;
            expect_near(result.parse_json()["max"], {512'064, 5'403'064, 112}, 1);
        };
        expect_point_count(std::string(laz_bytes).replace(laz_bytes.size() * 4 / 10, 400, 400, 'x'), 2500, 2500);
        expect_point_count(std::string(laz_bytes).replace(laz_bytes.size() - 9, 3, "xyz"), 3000, 3000);

        expect_point_count(laz_bytes.substr(0, laz_bytes.size() * 6 / 10), 1500, 1900);
    }
}

TEST_F(LazTest, IgnoresZeroFilledTail) {
    cloud = make_hills({}, 20'000);
    for (std::string file : {make_las_file(cloud), to_laz(make_las_file(cloud), 3000),
                             to_laz(make_las_file(cloud, {.point_format = 7, .minor_version = 4}), 3000)}) {
        std::fill(file.begin() + std::ssize(file) * 4 / 10, file.end(), '\0');
        const ProcessResult result = run_cairn_scan({save_file("a.laz", file)});
        EXPECT_EQ(result.exit_code, 3);
        EXPECT_NEAR(result.parse_json()["points"], 7000, 1100);
        expect_near(result.parse_json()["max"], {64, 64, 12}, 0.5);
    }
}

TEST_F(LazTest, RecoversOrReportsUnderstatedPointCount) {
    for (const std::uint32_t point_count : {0U, 1000U}) {
        std::string las_bytes = make_las_file(cloud);
        overwrite_bytes(las_bytes, 107, point_count);
        expect_scan_matches(cloud, run_cairn_scan({save_file("a.las", las_bytes)}));
        std::string laz_bytes = to_laz(make_las_file(cloud), 500);
        overwrite_bytes(laz_bytes, 107, point_count);
        EXPECT_NE(run_cairn_scan({save_file("a.laz", laz_bytes)}).exit_code, 0);
    }
}

TEST_F(LazTest, RejectsInvalidCompressionRecord) {
    std::string copc_bytes = read_file(write_copc(ReferenceOctree(cloud, 32), temporary_directory.get_path()));
    copc_bytes[copc_bytes.find("laszip encoded") + 52 + 33] = 0x20;
    EXPECT_EQ(run_cairn_scan({save_file("a.laz", copc_bytes)}).exit_code, 1);
}

TEST_F(LazTest, ReadsCopcAsTileAndWithTruncatedHierarchy) {
    const ReferenceOctree single_node_tree(PointCloud(cloud.begin(), cloud.begin() + 300), 1 << 12);
    const std::string copc_bytes = read_file(write_copc(single_node_tree, temporary_directory / "tiles"));
    expect_scan_matches(
        single_node_tree.nodes.at("r"),
        run_cairn_scan({save_file("truncated.copc.laz", copc_bytes.substr(0, copc_bytes.size() - 20))}));
    save_file("tiles/second.laz", copc_bytes);
    EXPECT_EQ(run_cairn_scan({temporary_directory / "tiles"}).parse_json()["points"], 600);
}

TEST_F(LasTest, RejectsTilesWithMismatchedProjectionOrUnit) {
    save_file("tiles/a.las",
              make_las_file(cloud, {.vlrs = {make_geo_keys_vlr({{1024, 1}, {3072, 32610}, {4099, 9001}})}}));
    save_file("tiles/other datum.las", make_las_file(cloud, {.vlrs = {make_geo_keys_vlr({{1024, 1}, {3072, 26910}})}}));
    save_file("tiles/zone.las", make_las_file(cloud, {.vlrs = {make_geo_keys_vlr({{1024, 1}, {3072, 32611}})}}));
    save_file("tiles/feet.las",
              make_las_file({cloud.front()}, {.vlrs = {make_geo_keys_vlr({{1024, 1}, {3072, 32610}, {4099, 9002}})}}));
    const ProcessResult result = run_cairn_scan({temporary_directory / "tiles"});
    EXPECT_THAT(result.stderr_text, AllOf(HasSubstr("zone.las"), HasSubstr("feet.las")));
    EXPECT_EQ(result.parse_json()["points"], 6000);
}

TEST_F(LazTest, OpensInvalidCopcAsLaz) {
    const std::string copc_info_record =
        read_file(write_copc(ReferenceOctree(cloud, 8), temporary_directory / "valid")).substr(429, 160);
    const ProcessResult result = run_cairn_scan({save_file(
        "a.copc.laz",
        to_laz(make_las_file(
            cloud, {.point_format = 7, .minor_version = 4, .vlrs = {make_las_vlr("copc", 1, copc_info_record)}})))});
    expect_scan_matches(cloud, result);
    EXPECT_EQ(result.parse_json()["format"], "laz");
}

TEST_F(LazTest, DownloadsRemoteRawFileOnce) {
    cloud = make_hills({}, 120'000);
    const std::string laz_bytes = to_laz(make_las_file(cloud));
    save_file("a b.laz", laz_bytes);
    for (const bool ignores_range : {false, true}) {
        const TestHttpServer server(temporary_directory.get_path(),
                                    [&](const RecordedRequest&, MockResponse& response) {
                                        if (ignores_range) response = {200, laz_bytes};
                                    });
        expect_scan_matches(cloud, run_cairn_scan({server.get_url("a b.laz")}));
        EXPECT_LT(run_cairn_render({server.get_url("a b.laz")}).get_count("bytes"), laz_bytes.size() + 20'000);
    }
}

}  // namespace
}  // namespace cairn::test
