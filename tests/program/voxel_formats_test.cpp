#include "support/test_http_server.h"
#include "support/voxel_fixture.h"

#include <glm/ext/matrix_transform.hpp>

#include <random>
#include <set>

namespace cairn::test {
namespace {

using VoxTest = VoxelFileTest;
using VdbTest = VoxelFileTest;
using MinecraftTest = VoxelFileTest;

int get_constant_color_index(const Coord& /*voxel*/) {
    return 1;
}

void expect_bounds(const ProcessResult& result, const glm::dvec3& min, const glm::dvec3& max) {
    expect_near(result.parse_json()["min"], min, 1e-9);
    expect_near(result.parse_json()["max"], max, 1e-9);
}

TEST_F(VoxTest, TransformsRotatedModelToExactCells) {
    // Voxel (4, 0, 1) of the 5 × 2 × 3 model is at (2.5, -0.5, 0.5) relative to the pivot. Rotation code 17 maps that
    // offset to (0.5, 2.5, 0.5), and the parent's rotation code 20 mirrors x.
    VoxFileBuilder file;
    file.add_model({5, 2, 3}, [](const Coord& voxel) { return voxel == Coord(4, 0, 1) ? 1 : 0; });
    file.add_transform(0, 1, {100, 0, 0}, 20).add_group(1, {2}).add_transform(2, 3, {10, -20, 30}, 17).add_shape(3, 0);
    expect_bounds(run_cairn_scan({save_file("a.vox", file.serialize())}), {89, -18, 30}, {90, -17, 31});
}

TEST_F(VoxTest, StoresDistantRotatedModelsSparsely) {
    VoxFileBuilder file;
    file.add_model({256, 2, 1}, get_constant_color_index).add_shape(2, 0).add_transform(0, 1, {});
    std::vector<int> child_ids;
    for (int i = 0; i < 100; ++i) {
        child_ids.push_back(10 + i);
        file.add_transform(10 + i, 2, Coord(i * 1000 - 50'000), i % 2 == 0 ? 4 : 17);
    }
    const std::string path = save_file("distant.vox", file.add_group(1, child_ids).serialize());
    const Coord size(99'129, 99'129, 99'001);
    const ProcessResult result = run_cairn_scan({path});
    expect_voxels(result, 100UL * 512, size);
    EXPECT_LT(result.peak_memory_bytes, 200U << 20U);
    expect_voxels(run_cairn_scan({convert_to_cvox({path})}), 100UL * 512, size);
}

TEST_F(VoxTest, SkipsHiddenNodesAndLayers) {
    VoxFileBuilder file;
    file.add_model(Coord(2), get_constant_color_index)
        .add_shape(2, 0)
        .add_transform(0, 1, {})
        .add_group(1, {3, 4, 5})
        .hide_layer(7);
    file.add_transform(3, 2, {}).add_transform(4, 2, {9, 0, 0}, 4, 7).add_transform(5, 2, {0, 9, 0}, 4, -1, true);
    expect_voxels(run_cairn_scan({save_file("a.VOX", file.serialize())}), 8, Coord(2));
}

TEST_F(VoxTest, RejectsInvalidFilesWithSpecificError) {
    const std::string complete_file = VoxFileBuilder().add_model(Coord(4), get_constant_color_index).serialize();
    expect_failure(run_cairn_scan({save_file("a.vox", complete_file.substr(0, 200))}), "a.vox",
                   "truncated MagicaVoxel file: size is 200 bytes (expected 1352)");
    expect_failure(run_cairn_scan({save_file("b.vox", VoxFileBuilder().add_transform(0, 0, {}).serialize())}), "b.vox",
                   "cycle");
    expect_failure(
        run_cairn_scan({save_file("c.vox", VoxFileBuilder().add_transform(0, 1, {}).add_shape(1, 3).serialize())}),
        "c.vox", "model index is 3, but the file has 0 models");
    VoxFileBuilder exponential_scene;
    for (int id = 0; id < 60; ++id) exponential_scene.add_group(id, {id + 1, id + 1});
    expect_failure(run_cairn_scan({save_file("d.vox", exponential_scene.add_group(60, {}).serialize())}), "d.vox",
                   "expands to more than the maximum of 4000000 nodes");
}

TEST_F(VdbTest, ReadsAllCompressionModes) {
    VdbGrid grid{.box = {{-20, -3, 5}, {9, 6, 11}}, .get_value = [](const glm::vec3& position) { return position.z; }};
    for (const VdbCompression compression :
         {VdbCompression::blosc, VdbCompression::zip, VdbCompression::none, VdbCompression::stream}) {
        grid.save_as_half = !grid.save_as_half;
        expect_voxels(run_cairn_scan({write_vdb_file({grid}, compression)}), 30UL * 10 * 7, {30, 10, 7});
    }
}

TEST_F(VdbTest, CountsAllVoxelsOfActiveTiles) {
    const VdbGrid grid{
        .box = {Coord(-1), Coord(-1)}, .get_value = [](auto) { return 2.0F; }, .tile = {Coord(0), Coord(255)}};
    for (const std::string& file : {write_vdb_file({grid}), convert_to_cvox({write_vdb_file({grid})})}) {
        expect_voxels(run_cairn_scan({file}), 256UL * 256 * 256 + 1, Coord(257));
    }
}

TEST_F(VdbTest, AppliesFullAffineTransform) {
    VdbGrid grid{.type = VdbGrid::Type::color, .box = {Coord(0), {9, 1, 0}}, .get_value = [](auto) { return 1.0F; }};
    grid.transform = glm::scale(
        glm::rotate(glm::translate(glm::dmat4(1), {500'000, 20, 30}), glm::radians(90.0), {0, 0, 1}), {2, 3, 4});
    const std::string file = write_vdb_file({grid});
    expect_bounds(run_cairn_scan({file}), {499'995.5, 19, 28}, {500'001.5, 39, 32});

    // In the top view, at 4 pixels per unit, the grid covers 6 × 20 units.
    const TestImage top_image =
        run_cairn_render({file, "--ortho", "--fov", "90", "--eye", "499998.5,29,60", "--target", "499998.5,29,30"})
            .image;
    EXPECT_EQ(top_image.crop({148, 80}, {24, 80}).compute_color_fraction(red), 1);
    EXPECT_NEAR(top_image.compute_color_fraction(red), 24.0 * 80 / 320 / 240, 1e-9);
}

TEST_F(VdbTest, GridClassDeterminesVolumeKind) {
    VdbGrid grid = make_level_set_sphere(6);
    const std::array<std::pair<VdbGrid::Type, std::string>, 5> expected_kinds{{{VdbGrid::Type::level_set, "surface"},
                                                                               {VdbGrid::Type::fog, "fog"},
                                                                               {VdbGrid::Type::unclassified, "fog"},
                                                                               {VdbGrid::Type::color, "blocks"},
                                                                               {VdbGrid::Type::flags, "blocks"}}};
    for (const auto& [type, expected_kind] : expected_kinds) {
        grid.type = type;
        EXPECT_EQ(run_cairn_scan({write_vdb_file({grid})}).parse_json()["kind"], expected_kind);
    }
}

TEST_F(VdbTest, SelectsGridByName) {
    const auto make_cube_grid = [](const char* name, VdbGrid::Type type, int edge_length) {
        return VdbGrid{name, type, VoxelBox::from_origin_and_size(Coord(0), Coord(edge_length)),
                       [](auto) { return 1.0F; }};
    };
    const std::string file =
        write_vdb_file({make_cube_grid("Cd", VdbGrid::Type::color, 2), make_cube_grid("heat", VdbGrid::Type::fog, 3),
                        make_cube_grid("heat", VdbGrid::Type::fog, 4)});
    expect_voxels(run_cairn_scan({file}), 27, Coord(3));
    EXPECT_EQ(run_cairn_scan({file}).parse_json()["grids"], nlohmann::json({"Cd", "heat[0]", "heat[1]"}));
    expect_voxels(run_cairn_scan({file, "--grid", "cd"}), 8, Coord(2));
    expect_voxels(run_cairn_scan({file, "--grid", "heat[1]"}), 64, Coord(4));
    expect_failure(run_cairn_scan({file, "--grid", "smoke"}), file,
                   "no grid named \"smoke\" (available: Cd, heat[0], heat[1])");

    const TestHttpServer server(temporary_directory.get_path());
    expect_voxels(run_cairn_scan({server.get_url(Path(file).filename())}), 27, Coord(3));
}

TEST_F(VdbTest, RejectsInvalidFilesWithSpecificError) {
    const std::string complete_file = read_file(write_vdb_file({make_level_set_sphere(10)}));
    for (const std::size_t truncated_size :
         {std::size_t{12}, std::size_t{100}, complete_file.size() / 2, complete_file.size() - 1}) {
        expect_failure(run_cairn_scan({save_file("truncated.vdb", complete_file.substr(0, truncated_size))}),
                       "truncated.vdb", fmt::format("the grid data extends past the file size {}", truncated_size));
    }
    expect_failure(run_cairn_scan({save_file("text.vdb", "not a volume")}), "text.vdb", "invalid OpenVDB header");
    VdbGrid frustum_grid = make_fog_sphere(3);
    frustum_grid.is_frustum = true;
    expect_failure(run_cairn_scan({write_vdb_file({frustum_grid})}), ".vdb", "frustum");
    expect_failure(run_cairn_scan({write_vdb_file({})}), ".vdb", "no grid of a supported type");
}

/// Returns the block name at `voxel`: stone up to y = 3, and a column of 20 block types at x = 5, z = 2 of each chunk.
std::string get_terrain_block(const Coord& voxel) {
    if (voxel.y <= 3) return "stone";
    if ((voxel.x & 15) == 5 && (voxel.z & 15) == 2 && voxel.y < 24) return fmt::format("kind{}", voxel.y);
    return voxel.y == 5 ? "cave_air" : "";
}

constexpr std::uint64_t blocks_per_chunk = 20 * 256 + 20;

TEST_F(MinecraftTest, ConvertsSchematicVersions2And3ToZUp) {
    for (const int version : {2, 3}) {
        const ProcessResult result = run_cairn_scan(
            {save_file("a.schem", make_schem_file(version, {7, 30, 3}, get_terrain_block, {100, 64, -10}))});
        expect_voxels(result, 7UL * 3 * 4 + 20, {7, 24, 3});
        expect_bounds(result, {100, 7, 64}, {107, 10, 88});
    }
}

TEST_F(MinecraftTest, ReadsSchematicWidthAboveInt16Max) {
    expect_voxels(run_cairn_scan({save_file("a.schem", make_schem_file(3, {40'000, 1, 1}, get_terrain_block))}), 40'000,
                  {40'000, 1, 1});
}

TEST_F(MinecraftTest, ReadsAllRegionChunkEncodings) {
    for (const RegionOptions& style : {RegionOptions{1}, RegionOptions{2, true}, RegionOptions{3}, RegionOptions{4}}) {
        const ProcessResult result =
            run_cairn_scan({save_file("renamed.mca", make_region_file({{-1, 2}, {-3, 2}}, get_terrain_block, style))});
        expect_voxels(result, 2 * blocks_per_chunk, {48, 40, 16});
        expect_bounds(result, {-48, -48, -16}, {0, -32, 24});
    }
}

TEST_F(MinecraftTest, ReadsOversizedChunkFromExternalFile) {
    std::string region = make_region_file({{-31, 0}}, get_terrain_block);
    save_file("c.-31.0.mcc", region.substr(8192 + 5));
    region.replace(8192, 5, std::string("\0\0\0\1\x82", 5));
    expect_voxels(run_cairn_scan({save_file("r.-1.0.mca", region)}), blocks_per_chunk, {16, 40, 16});
}

TEST_F(MinecraftTest, OpensWorldDirectoryAsSingleVolume) {
    for (const std::string directory : {"old/region", "new/dimensions/minecraft/overworld/region"}) {
        save_file(directory + "/r.0.0.mca", make_region_file({{0, 0}}, get_terrain_block));
        save_file(directory + "/r.-1.0.mca", make_region_file({{-1, 0}}, get_terrain_block));
        save_file(directory + "/r.5.5.mca", "");
        save_file(directory + "/r.6.5.mca", std::string(8192, '\0'));
        save_file(directory + "/../entities/r.0.0.mca", "ignored");
    }
    const Arguments files{temporary_directory / "old/region/r.0.0.mca", temporary_directory / "old/region/r.-1.0.mca"};
    for (const Arguments& source : {Arguments{temporary_directory / "old"}, Arguments{temporary_directory / "new"},
                                    files, Arguments{convert_to_cvox(files)}}) {
        expect_voxels(run_cairn_scan(source), 2 * blocks_per_chunk, {32, 40, 16});
    }
    EXPECT_EQ(run_cairn_render(files).image.compute_difference(run_cairn_render({temporary_directory / "old"}).image),
              0);
}

TEST_F(MinecraftTest, ReportsTruncatedRegionAndReadsValidChunks) {
    const std::string complete_file = make_region_file({{0, 0}, {1, 0}}, get_terrain_block);
    const std::string truncated_path = save_file("r.0.0.mca", complete_file.substr(0, complete_file.size() - 4090));
    expect_voxels(run_cairn_scan({truncated_path}), blocks_per_chunk, {16, 40, 16}, 3);
    EXPECT_THAT(run_cairn_scan({truncated_path}).stderr_text,
                AllOf(HasSubstr("r.0.0.mca"), HasSubstr("chunk 1, 0"), HasSubstr("truncated Minecraft region")));
    const RenderResult rendering = run_cairn_render({truncated_path});
    EXPECT_EQ(rendering.process_result.exit_code, 3);
    EXPECT_LT(rendering.image.compute_transparent_fraction(), 0.9);
}

TEST_F(MinecraftTest, RejectsInvalidFilesWithSpecificError) {
    const std::string schem_bytes = make_schem_file(2, Coord(20), get_terrain_block);
    expect_failure(run_cairn_scan({save_file("a.schem", schem_bytes.substr(0, schem_bytes.size() - 20))}), "a.schem",
                   "truncated deflate stream");
    expect_failure(run_cairn_scan({save_file("b.schem", make_schem_file(4, Coord(2), get_terrain_block))}), "b.schem",
                   "version 4 (maximum 3)");
    const std::string legacy_nbt("\n\0\0\x08\0\x09Materials\0\0\0", 18);
    expect_failure(run_cairn_scan({save_file("c.schematic", compress_deflate(legacy_nbt, true))}), "c.schematic",
                   "MCEdit");
    expect_failure(run_cairn_scan({save_file("d.xyz.gz", compress_deflate("1 2 3\n", true))}), "d.xyz.gz",
                   "compressed with gzip; decompress the file first");
    expect_failure(run_cairn_scan({save_file(
                       "e.mca", make_region_file({{0, 0}}, get_terrain_block, {.use_pre_1_18_layout = true}))}),
                   "e.mca", "1.18");
    expect_failure(run_cairn_scan({save_file("f.mca", make_region_file({{0, 0}}, get_terrain_block).substr(0, 1000))}),
                   "f.mca", "invalid Minecraft region header: the file is empty, truncated");
}

using VoxelizationTest = VoxelFileTest;

TEST_F(VoxelizationTest, CreatesVoxelForEachOccupiedCell) {
    cloud = make_hills({-30, 5'403'000, 100}, 20'000);
    const std::string file = save_file("hills.las", make_las_file(cloud, {.point_format = 3}));
    for (const double voxel_size : {4.0, 0.0625}) {
        std::set<std::array<int, 3>> cells;
        VoxelBox box;
        for (const Point& point : cloud) {
            const Coord cell = glm::floor(glm::round(point.position * 1000.0) / 1000.0 / voxel_size);
            cells.insert({cell.x, cell.y, cell.z});
            box.expand(cell);
        }
        const Arguments source{file, "--voxel-size", std::to_string(voxel_size)};
        expect_voxels(run_cairn_scan(source), cells.size(), box.size());
        const ProcessResult converted_result = run_cairn_scan({convert_to_cvox(source)});
        expect_voxels(converted_result, cells.size(), box.size());
        expect_bounds(converted_result, glm::dvec3(box.min) * voxel_size, glm::dvec3(box.max + 1) * voxel_size);
    }
}

TEST_F(VoxelizationTest, Averages8BitAnd16BitColors) {
    for (const std::uint16_t max_channel_value : std::array<std::uint16_t, 2>{255, 65535}) {
        cloud = {{{0.2, 0.2, 0.2}, {max_channel_value, 0, 0}},
                 {{0.7, 0.7, 0.7}, {max_channel_value, 0, max_channel_value}}};
        const TestImage top_image = run_cairn_render({save_file("two.las", make_las_file(cloud, {.point_format = 3})),
                                                      "--voxel-size", "1", "--view", "top"})
                                        .image;
        EXPECT_EQ(top_image.at(160, 120), Pixel(255, 0, 128, 255));
    }
}

TEST_F(VoxelizationTest, BoundsMemoryForSparsePoints) {
    std::mt19937 generator(1);
    cloud.resize(300'000);
    for (Point& point : cloud)
        point.position = glm::dvec3(generator() % 500, generator() % 500, generator() % 500) + 0.5;
    const ProcessResult result =
        run_cairn_scan({save_file("sparse.las", make_las_file(cloud, {})), "--voxel-size", "1"});
    EXPECT_GT(result.parse_json()["voxels"], 299'000);
    EXPECT_LT(result.peak_memory_bytes, 250U << 20U);
}

TEST_F(VoxelizationTest, RejectsOutOfRangeVoxelSize) {
    const std::string file = save_file("hills.las", make_las_file(cloud, {}));
    expect_failure(run_cairn_scan({file, "--voxel-size", "1e-9"}), "hills.las",
                   "too small: the points span more than 268435456 voxels");
    EXPECT_EQ(run_cairn_scan({file, "--voxel-size", "0"}).exit_code, 2);
}

}  // namespace
}  // namespace cairn::test
