#include "loaders/formats/points/laz/laz_compressor.h"
#include "support/test_http_server.h"
#include "support/voxel_fixture.h"
#include "writers/tree_writers.h"

namespace cairn::test {
namespace {

struct ExportTest : VoxelFileTest {
    Arguments clip_box_arguments{"--clip-box", "512040.0005,5403050.0005,1000,512010.0005,5403020.0005,0"};
    RowPredicate is_in_clip_box = [](const auto& get_value) {
        return get_value("x") > 512'010.0005 && get_value("x") < 512'040.0005 && get_value("y") > 5'403'020.0005 &&
               get_value("y") < 5'403'050.0005;
    };

    Path run_to_file(const std::string& command, const Arguments& arguments, const std::string& extension) {
        Path file = temporary_directory / fmt::format("out/{}{}", ++file_counter, extension);
        const ProcessResult result = run_cairn(Arguments{command, "-o", file} + arguments);
        EXPECT_EQ(result.exit_code, 0) << result.stderr_text;
        return file;
    }
};

TEST_F(ExportTest, AllFormatsContainExactlyPointsInClipBox) {
    for (const LasOptions& options : {LasOptions{3}, LasOptions{8, 4, {}, glm::dvec3(grid_step), 2}}) {
        const std::string source = save_file("in.las", make_las_file(cloud, options));
        const PointTable expected = filter_rows(read_point_table(source), is_in_clip_box);
        ASSERT_GT(expected.at("x").size(), 400);
        for (const char* extension : {".las", ".LAZ", ".ply", ".csv"}) {
            SCOPED_TRACE(extension);
            PointTable actual =
                read_point_table(run_to_file("export", Arguments{source} + clip_box_arguments, extension));
            PointTable comparable_expected = expected;
            // Only LAS preserves brackets in attribute names.
            for (PointTable* contents : {&actual, &comparable_expected}) {
                std::erase_if(*contents, [&](const auto& column) {
                    return std::tolower(extension[1]) != 'l' && column.first.starts_with("extra");
                });
            }
            expect_same_points(actual, comparable_expected);
        }
    }
}

TEST_F(ExportTest, LasPreservesRecordsQuantizationAndCoordinateSystem) {
    std::string key_directory;
    append_bytes(key_directory, std::array<std::uint16_t, 8>{1, 1, 0, 1, 3072, 0, 1, 25832});
    const std::string las_bytes =
        make_las_file(cloud, {.point_format = 3, .vlrs = {make_las_vlr("LASF_Projection", 34735, key_directory)}});
    const Path file = run_to_file("export", {save_file("in.las", las_bytes)}, ".las");
    const std::string output_bytes = read_file(file);
    const std::size_t record_bytes = cloud.size() * 34;
    EXPECT_TRUE(output_bytes.substr(output_bytes.size() - record_bytes) ==
                las_bytes.substr(las_bytes.size() - record_bytes));
    EXPECT_EQ(output_bytes.substr(131, 48), las_bytes.substr(131, 48));
    EXPECT_EQ(output_bytes[6] & 1, 1) << "GPS time is adjusted standard time";
    EXPECT_EQ(run_cairn_scan({file}).parse_json()["coordinate_system"], "ETRS89 / UTM zone 32N");
    EXPECT_EQ(run_cairn({"info", "--json", file}).parse_json()["max"], run_cairn_scan({file}).parse_json()["max"]);
}

TEST_F(ExportTest, PreservesUserDefinedProjectionAfterIndexing) {
    std::string key_directory;
    append_bytes(key_directory, std::array<std::uint16_t, 12>{1, 1, 0, 2, 3072, 0, 1, 32767, 3080, 34736, 1, 0});
    const Arguments records{make_las_vlr("LASF_Projection", 34735, key_directory),
                            make_las_vlr("LASF_Projection", 34736, "a double")};
    const Arguments source{
        save_file("in.las", make_las_file(make_hills({512'000, 5'403'000, 100}, 30'000), {.vlrs = records})),
        "--cache-dir", temporary_directory / "cache"};
    run_cairn_render(source + Arguments{"--memory", "1M"});
    ASSERT_FALSE(is_empty(temporary_directory / "cache"));
    ASSERT_EQ(run_cairn({"convert", source.front(), "-o", temporary_directory / "converted"}).exit_code, 0);
    for (const Arguments& input_arguments : {source, {temporary_directory / "converted"}}) {
        EXPECT_THAT(read_file(run_to_file("export", input_arguments + clip_box_arguments, ".las")),
                    AllOf(HasSubstr(key_directory), HasSubstr("a double")));
    }
}

TEST_F(ExportTest, PreservesUnitsThatOverrideEpsgCode) {
    constexpr glm::u16vec2 utm_meters_key{3072, 26910};
    constexpr glm::u16vec2 navd88_meters_key{4096, 5703};
    constexpr glm::u16vec2 horizontal_feet_key{3076, 9002};
    constexpr glm::u16vec2 vertical_feet_key{4099, 9002};
    for (const std::vector<glm::u16vec2>& key_entries : {std::vector{utm_meters_key, horizontal_feet_key},
                                                         {utm_meters_key, vertical_feet_key},
                                                         {utm_meters_key, horizontal_feet_key, navd88_meters_key},
                                                         {utm_meters_key, navd88_meters_key, vertical_feet_key}}) {
        const std::string source =
            save_file("in.las", make_las_file(cloud, {.vlrs = {make_geo_keys_vlr(key_entries)}}));
        const nlohmann::json input_info = run_cairn_scan({source}).parse_json();
        const nlohmann::json output_info = run_cairn_scan({run_to_file("export", {source}, ".las")}).parse_json();
        for (const char* key : {"coordinate_system", "horizontal_unit", "vertical_unit"})
            EXPECT_EQ(output_info[key], input_info[key]) << input_info;
    }
}

TEST_F(ExportTest, PreservesCoordinateSystemFromCopcEvlr) {
    std::string copc_bytes = read_file(write_copc(ReferenceOctree(cloud, 16), temporary_directory / "tree"));
    // COPC requires the root hierarchy page to be inside a record, so the first EVLR gets a copy of it.
    const std::string root_page = copc_bytes.substr(Bytes::adopt(std::string(copc_bytes)).at<std::uint64_t>(469));
    overwrite_bytes(copc_bytes, 469, std::uint64_t{copc_bytes.size() + 60});
    overwrite_bytes(copc_bytes, 235, std::uint64_t{copc_bytes.size()});
    overwrite_bytes(copc_bytes, 243, std::uint32_t{2});
    for (const auto& [user_id, payload] : {std::pair<std::string, std::string>{"copc", root_page},
                                           {"LASF_Projection", R"(LOCAL_CS["Quarry",UNIT["foot",0.3048]])"}}) {
        std::string record_header = std::string(60, '\0').replace(2, user_id.size(), user_id);
        overwrite_bytes(record_header, 18, std::uint16_t{2112});
        overwrite_bytes(record_header, 20, std::uint64_t{payload.size()});
        copc_bytes += record_header + payload;
    }
    EXPECT_EQ(run_cairn_scan({run_to_file("export", {save_file("in.copc.laz", copc_bytes)}, ".las")})
                  .parse_json()["coordinate_system"],
              "Quarry");
}

TEST_F(ExportTest, ParallelLazMatchesSequentialLaszipOutput) {
    for (const auto& [point_count, format] : {std::pair{0U, 3}, {1, 7}, {50'000, 7}, {120'001, 3}, {120'001, 7}}) {
        const std::string las_bytes = make_las_file(make_hills({}, point_count), {format, 4});
        const Path laz_path = temporary_directory / fmt::format("{}-{}.laz", point_count, format);
        compress_las(save_file("in.las", las_bytes), laz_path, {});
        EXPECT_TRUE(read_file(laz_path) == to_laz(las_bytes)) << laz_path;
    }
}

TEST_F(ExportTest, CachedIndexExportsSamePoints) {
    const Arguments source{save_file("in.las", make_las_file(make_hills({512'000, 5'403'000, 100}, 200'000), {3})),
                           "--cache-dir", temporary_directory / "cache"};
    const PointTable uncached_contents = read_point_table(run_to_file("export", source + clip_box_arguments, ".las"));
    run_cairn_render(source + Arguments{"--memory", "1M"});
    ASSERT_FALSE(is_empty(temporary_directory / "cache"));
    expect_same_points(read_point_table(run_to_file("export", source + clip_box_arguments, ".las")), uncached_contents,
                       0);
}

TEST_F(ExportTest, CombinesFiltersAndClips) {
    const std::string source = save_file("in.las", make_las_file(cloud, {7, 4}));
    const PointTable all_rows = read_point_table(source);
    const auto expect_filtered_export = [&](const Arguments& arguments, const RowPredicate& predicate) {
        const PointTable expected = filter_rows(all_rows, predicate);
        ASSERT_TRUE(expected.contains("x") && expected.at("x").size() < cloud.size());
        expect_same_points(read_point_table(run_to_file("export", Arguments{source} + arguments, ".las")), expected);
    };
    expect_filtered_export({"--classes", "1,199..201"},
                           [](const auto& get_value) { return get_value("classification") == 200; });
    expect_filtered_export({"--where", "GpsTime=300000000.001..", "--where", "red=..100"}, [](const auto& get_value) {
        return get_value("gps_time") >= 300000000.001 && get_value("red") <= 100;
    });
    expect_filtered_export(clip_box_arguments + Arguments{"--clip-outside"},
                           [&](const auto& get_value) { return !is_in_clip_box(get_value); });
    expect_filtered_export(
        {"--clip-z", "..100.0005", "--clip-polygon", "511990,5402990,512074.0005,5402990,511990,5403074.0005"},
        [](const auto& get_value) {
            return get_value("z") < 100.0005 && get_value("x") - 512'000 + get_value("y") - 5'403'000 < 64.0005;
        });
    expect_failure(run_cairn({"export", source, "--where", "temperature=1", "-o", temporary_directory / "a.las"}),
                   "in.las", "intensity");
}

TEST_F(ExportTest, ExportsOctreeAtFullDensityReadingFewNodes) {
    cloud = make_hills({512'000, 5'403'000, 100}, 60'000);
    const ReferenceOctree octree(cloud, 16);
    const TestHttpServer server(temporary_directory.get_path());
    for (const TreeFormat& format : list_tree_formats()) {
        SCOPED_TRACE(format.name);
        const Path file = format.write(octree, temporary_directory / format.name);
        const PointTable expected = filter_rows(read_point_table(file), is_in_clip_box);
        const PointTable actual = read_point_table(run_to_file("export", Arguments{file} + clip_box_arguments, ".ply"));
        EXPECT_EQ(actual.at("x"), expected.at("x"));
        EXPECT_EQ(actual.at("red"), expected.at("red"));
    }
    write_ept(octree, temporary_directory / "remote");
    run_to_file("export", {server.get_url("remote/ept.json"), "--clip-box", "512001,5403001,0,512003,5403003,1000"},
                ".las");
    EXPECT_LT(server.count_requests_with_suffix(".bin"), octree.nodes.size() / 8);
}

TEST_F(ExportTest, StoresUnrepresentableLasValuesInExtraBytes) {
    const std::string source =
        save_file("in.csv", "x,y,z,intensity,=cmd()\n500000.12345,2,3,0.25,7\n500100,5,6,70000,8\n");
    const PointTable actual = read_point_table(run_to_file("export", {source}, ".las"));
    EXPECT_NEAR(actual.at("x").front(), 500000.12345, 1e-9);
    EXPECT_THAT(actual.at("intensity"), testing::ElementsAre(0, 65535));
    EXPECT_THAT(actual.at("intensity_exact"), testing::ElementsAre(0.25, 70000));
    EXPECT_THAT(read_file(run_to_file("export", {source}, ".csv")), testing::StartsWith("x,y,z,intensity,\"'=cmd"));
}

TEST_F(ExportTest, TextInputKeepsDecimalPrecisionAndWrites16BitColor) {
    const Path file = run_to_file(
        "export", {save_file("in.csv", "x,y,z,r,g,b,intensity\n1.25,2,3.125,255,0,1,700\n4,5,6,0,0,0,3\n")}, ".las");
    const PointTable actual = read_point_table(file);
    EXPECT_THAT(actual.at("red"), testing::UnorderedElementsAre(65535, 0));
    EXPECT_THAT(actual.at("intensity"), testing::UnorderedElementsAre(700, 3));
    EXPECT_FALSE(actual.contains("red_exact") || actual.contains("intensity_exact"));
    EXPECT_EQ(Bytes::adopt(read_file(file)).at<glm::dvec3>(131), glm::dvec3(0.01, 0.01, 0.001));
}

TEST_F(ExportTest, IncludesPointOnRangeBoundaryDespiteRounding) {
    cloud.clear();
    std::string text = "x,y,z,normal_x\n";
    for (int i = 0; i < 12; ++i) {
        cloud.push_back({{0, 0, 455.65 + i * 0.01}});
        text += fmt::format("{0},{0},{0},0.{1}\n", i, 121 + i);
    }
    const std::string las_path =
        save_file("in.las", make_las_file(cloud, {.offset = glm::dvec3(0), .scale = glm::dvec3(0.01)}));
    const std::string csv_path = save_file("in.csv", text);
    for (int i = 0; i < 12; ++i) {
        for (const Arguments& arguments : {Arguments{las_path, "--clip-z", fmt::format("455.{}", 65 + i)},
                                           {csv_path, "--where", fmt::format("normal_x=0.{}", 121 + i)}}) {
            EXPECT_EQ(
                run_cairn(Arguments{"export", "--json", "--overwrite", "-o", temporary_directory / "a.ply"} + arguments)
                    .parse_json()["points"],
                1)
                << arguments.back();
        }
    }
}

TEST_F(ExportTest, DoesNotOverwriteInputOrReplaceOutputWithPartialResult) {
    const std::string las_bytes = make_las_file(cloud);
    const std::string source = save_file("tiles/in.las", las_bytes);
    create_symlink(source, temporary_directory / "link.las");
    for (const Arguments& arguments : {Arguments{source, "-o", source},
                                       {temporary_directory / "tiles", "-o", source},
                                       {source, "-o", temporary_directory / "link.las"}}) {
        expect_failure(run_cairn(Arguments{"export", "--overwrite"} + arguments), ".las", "part of the input");
    }
    EXPECT_EQ(read_file(source), las_bytes);

    const std::string existing_output = save_file("existing.csv", "user data");
    expect_failure(run_cairn({"export", source, "-o", existing_output}), existing_output, "--overwrite");
    const std::string truncated_path = save_file("truncated.las", las_bytes.substr(0, las_bytes.size() / 2));
    expect_failure(run_cairn({"export", truncated_path, "-o", existing_output, "--overwrite"}), existing_output,
                   "the existing output is kept");
    EXPECT_EQ(read_file(existing_output), "user data");
    EXPECT_EQ(run_cairn({"export", truncated_path, "-o", temporary_directory / "new.csv"}).exit_code, 3);
    EXPECT_EQ(run_cairn({"export", source, "-o", temporary_directory / "a.dxf"}).exit_code, 2);
}

TEST_F(ExportTest, ProfileFollowsMultiSegmentPolyline) {
    cloud = {{{-0.1, 0, 1}},    {{3, -0.5, 2}}, {{3, 1.1, 3}}, {{10.6, -0.8, 4}},
             {{10.8, -0.8, 5}}, {{9.5, 6, 6}},  {{10, 8.1, 7}}};
    const Arguments profile_arguments{save_file("in.las", make_las_file(cloud)), "--line", "0,0,10,0,10,8", "--width",
                                      "2.1"};
    for (const char* extension : {".csv", ".las"}) {
        const PointTable actual = read_point_table(run_to_file("profile", profile_arguments, extension));
        using testing::DoubleNear;
        EXPECT_THAT(actual.at("z"), testing::Pointwise(DoubleNear(1e-9), {2.0, 6.0, 4.0}));
        EXPECT_THAT(actual.at("profile_distance"), testing::Pointwise(DoubleNear(1e-9), {3.0, 16.0, 10.0}));
        EXPECT_THAT(actual.at("profile_offset"), testing::Pointwise(DoubleNear(1e-9), {0.5, -0.5, 1.0}));
    }
    EXPECT_THAT(read_file(run_to_file("profile", profile_arguments, ".dxf")),
                AllOf(HasSubstr("POINT\n8\nCLASS_0\n10\n16\n20\n6.000\n"), testing::EndsWith("EOF\n")));
}

using ClippingTest = VoxelFileTest;

TEST_F(ClippingTest, RenderedImageMatchesExportedPoints) {
    const std::string source =
        save_file("in.las", make_las_file(make_hills({512'000, 5'403'000, 100}, 100'000), {7, 4}));
    const Arguments camera_arguments{"--eye", "512032,5402960,170", "--target", "512032,5403032,100", "--point-size",
                                     "2"};
    const std::vector<Arguments> filter_cases{
        {"--clip-box", "512010.0005,5403020.0005,0,512040.0005,5403050.0005,1000"},
        {"--clip-polygon", "511990,5402990,512074.0005,5402990,511990,5403074.0005", "--clip-outside"},
        {"--classes", "200", "--where", "green=50..200"}};
    for (const Arguments& filter_arguments : filter_cases) {
        const Path file = temporary_directory / "filtered.las";
        const ProcessResult export_result =
            run_cairn(Arguments{"export", source, "-o", file, "--overwrite", "--json"} + filter_arguments);
        const TestImage expected_image = run_cairn_render(Arguments{file} + camera_arguments).image;
        for (const char* rasterizer : {"cpu", "points", "compute"}) {
            const RenderResult rendering =
                run_cairn_render(Arguments{source, "--rasterizer", rasterizer} + camera_arguments + filter_arguments);
            EXPECT_LE(rendering.get_count("points_drawn"), export_result.parse_json()["points"]);
            EXPECT_LT(rendering.image.compute_difference(expected_image), 0.01);
            EXPECT_NEAR(rendering.image.compute_transparent_fraction(), expected_image.compute_transparent_fraction(),
                        0.001);
        }
    }
    EXPECT_EQ(run_cairn_render({source, "--where", "temperature=1"}).process_result.exit_code, 2);
}

TEST_F(ClippingTest, ClipExposesInteriorVoxels) {
    const std::string nested_cubes_path =
        write_vox_file(Coord(100), [](const Coord& voxel) { return glm::clamp(voxel, 10, 89) == voxel ? 2 : 1; });
    EXPECT_EQ(run_cairn_render({nested_cubes_path, "--view", "top"}).image.at(160, 120), red);
    const TestImage clipped_image = run_cairn_render({nested_cubes_path, "--view", "top", "--clip-z", "..50"}).image;
    EXPECT_EQ(clipped_image.crop({120, 80}, {80, 80}).compute_color_fraction(green), 1);
    EXPECT_GT(clipped_image.compute_color_fraction(red), 0.02);
    const Arguments wedge_arguments{write_vdb_file({make_level_set_sphere(150)}),
                                    "--clip-box",
                                    "0,0,0,200,-200,200",
                                    "--clip-outside",
                                    "--size",
                                    "640x480"};
    EXPECT_EQ(run_cairn_render(wedge_arguments).image.crop({220, 140}, {200, 200}).compute_transparent_fraction(), 0);
    EXPECT_EQ(run_cairn_render({write_vdb_file({make_level_set_sphere(30)}), "--view", "top", "--clip-z", "..0"})
                  .image.crop({140, 100}, {40, 40})
                  .compute_transparent_fraction(),
              0);
}

TEST_F(ExportTest, ExportsVoxelCentersAndValuesWithTilesExpanded) {
    const std::string blocks_path =
        write_vox_file({40, 40, 40}, [](const Coord& voxel) { return voxel.z < 20 ? 1 : 3; });
    const PointTable clipped_contents =
        read_point_table(run_to_file("export", {blocks_path, "--clip-box", "0,0,18,10,5,21"}, ".csv"));
    EXPECT_EQ(clipped_contents.at("x").size(), 10 * 5 * 3);
    EXPECT_EQ(filter_rows(clipped_contents, [](const auto& get_value) { return get_value("blue") == 255; }).at("z"),
              std::vector(50, 20.5));

    const std::string fog_path = write_vdb_file({{.tile = {Coord(0), Coord(4095)}}});
    const PointTable fog_contents =
        read_point_table(run_to_file("export", {fog_path, "--clip-box", "1000.5,0.5,0.5,1020.5,10.5,10.5"}, ".ply"));
    EXPECT_EQ(fog_contents.at("density"), std::vector(2000, 1.0));
    EXPECT_EQ(
        read_point_table(run_to_file("profile", {blocks_path, "--line", "0,2.5,40,2.5", "--width", "0.5"}, ".csv"))
            .at("x")
            .size(),
        1600);
}

}  // namespace
}  // namespace cairn::test
