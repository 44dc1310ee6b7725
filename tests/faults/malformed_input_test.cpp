#include "loaders/io/codec/compression.h"
#include "loaders/io/codec/json.h"
#include "support/project_fixture.h"
#include "support/test_image.h"
#include "writers/e57_writer.h"
#include "writers/las_writer.h"
#include "writers/raw_writers.h"
#include "writers/sample_files.h"
#include "writers/tree_writers.h"

namespace cairn::test {
namespace {

std::string repeat_string(const std::string& text, std::size_t count) {
    std::string result;
    for (std::size_t i = 0; i < count; ++i) result += text;
    return result;
}

struct MalformedInputTest : ProjectBaseTest {
    ReferenceOctree tree{make_hills({}, 3000), 4};

    static ProcessResult scan_with_memory_limit(const std::string& source) {
        ProcessResult result =
            Process({"prlimit", "--data=2000000000", get_program_path(), "info", "--scan", "--json", source}).wait();
        EXPECT_THAT(result.stderr_text, Not(HasSubstr(": out of memory")));
        return result;
    }

    static void expect_scan_error(const std::string& source, const std::string& expected_message) {
        const ProcessResult result = scan_with_memory_limit(source);
        EXPECT_THAT(result.exit_code, testing::AnyOf(1, 3)) << expected_message;
        EXPECT_THAT(result.stderr_text, HasSubstr(expected_message));
    }
};

TEST_F(MalformedInputTest, LimitsJsonDepthAndValueCount) {
    const std::string nested_json = std::string(1'000'000, '[') + std::string(1'000'000, ']');
    expect_scan_error(save_file("ept.json", R"({"dataType": "binary", "schema": [], "srs": )" + nested_json + "}"),
                      "JSON nesting depth exceeds the maximum of 100");
    expect_scan_error(save_file("a.cairn", nested_json), "JSON nesting depth exceeds the maximum of 100");
    expect_scan_error(save_file("cloud.js", R"({"octreeDir": [)" + repeat_string("[],", 10'000'000) + "1]}"),
                      "JSON value count exceeds the maximum of 4000000");
}

TEST_F(MalformedInputTest, HandlesDeepXmlAndLimitsTagCount) {
    const auto write_e57_with_xml = [&](const std::string& xml) {
        return save_file("a.e57",
                         make_e57_file({{{{"cartesianX", {1}}, {"cartesianY", {2}}, {"cartesianZ", {3}}}, xml}}));
    };
    EXPECT_EQ(scan_with_memory_limit(write_e57_with_xml(repeat_string("<a>", 500'000) + repeat_string("</a>", 500'000)))
                  .parse_json()["points"],
              1);
    expect_scan_error(write_e57_with_xml(repeat_string("<a/>", 5'000'000)), "tags and attributes (maximum 4000000)");
}

TEST_F(MalformedInputTest, LimitsNbtDepth) {
    const std::string compound_tag("\x0a\0\0", 3);
    expect_scan_error(save_file("a.schem", compress_deflate(repeat_string(compound_tag, 1'000'000), true)),
                      "NBT nesting depth is 513 (maximum 512)");
}

TEST_F(MalformedInputTest, ParsesTextWithLongWhitespaceSequence) {
    EXPECT_EQ(scan_with_memory_limit(save_file("a.xyz", "point" + std::string(15'000, ' ') + "id x y z\n" +
                                                            format_text_rows(cloud, "7 {x} {y} {z}\n")))
                  .parse_json()["points"],
              cloud.size());
}

TEST_F(MalformedInputTest, LimitsDecompressedSize) {
    const std::string zeros(300U << 20U, '\0');
    const std::string gzip_bytes = compress_deflate('\x0a' + zeros, true);
    expect_scan_error(save_file("a.schem", gzip_bytes), "decompressed size exceeds the maximum of 268435456 bytes");

    const std::string chunk = compress_deflate(zeros.substr(0, 70U << 20U), false);
    const std::size_t sector_count = chunk.size() / 4096 + 2;
    std::string region(8192, '\0');
    for (std::size_t chunk_index = 0; chunk_index < 64; ++chunk_index) {
        overwrite_bytes(region, 4 * chunk_index,
                        __builtin_bswap32(static_cast<std::uint32_t>(region.size() / 4096 << 8U | sector_count)));
        append_bytes(region, __builtin_bswap32(static_cast<std::uint32_t>(chunk.size() + 1)), '\2');
        region.append(chunk).resize(8192 + (chunk_index + 1) * sector_count * 4096);
    }
    expect_scan_error(save_file("r.0.0.mca", region), "decompressed size exceeds the maximum of 67108864 bytes");

    const Path ept_path = write_ept(tree, temporary_directory / "ept", "zstandard", true);
    save_file("ept/ept-hierarchy/0-0-0-0.json.gz", gzip_bytes);
    expect_scan_error(ept_path, "decompressed size exceeds the maximum of 67108864 bytes");
    save_file("ept/ept-hierarchy/0-0-0-0.json.gz", compress_gzip(R"({"0-0-0-0": 12000000})"));
    save_file("ept/ept-data/0-0-0-0.zst", std::string(compress_zstd(std::as_bytes(std::span(zeros))).as_text()));
    expect_scan_error(ept_path, "implausible compression ratio: 12000000 points");
}

TEST_F(MalformedInputTest, BoundsCyclicAndExponentialHierarchies) {
    // Each of the root's 8 children references the root's hierarchy page.
    const Path potree_path = write_potree2(tree, temporary_directory / "potree");
    Json metadata = parse_json(Bytes::adopt(read_file(potree_path)));
    metadata["hierarchy"]["firstChunkSize"] = 9 * 22;
    write_file(potree_path, metadata.dump());
    std::string page;
    append_bytes(page, '\0', '\xff', 0U, ByteRange{});
    for (int child_index = 0; child_index < 8; ++child_index)
        append_bytes(page, '\2', '\0', 0U, ByteRange{0, 9UL * 22});
    save_file("potree/hierarchy.bin", page);
    expect_scan_error(potree_path, "the page at byte 0 belongs to another node");
    EXPECT_EQ(run_cairn_render({potree_path}).process_result.exit_code, 1);

    // Each page references the next two pages, so the path count grows as the Fibonacci sequence.
    const Path ept_path = write_ept(tree, temporary_directory / "ept");
    for (int level = 0; level < 50; ++level) {
        save_file(fmt::format("ept/ept-hierarchy/{}-0-0-0.json", level),
                  fmt::format(R"({{"{}-0-0-0": -1, "{}-0-0-0": -1}})", level + 1, level + 2));
    }
    expect_scan_error(ept_path, "50-0-0-0.json");
}

TEST_F(MalformedInputTest, LimitsSceneGraphAndTileExpansion) {
    const auto write_exponential_scene = [&](const Coord& size, int level_count,
                                             const std::function<Coord(int)>& get_translation, int voxel_stride) {
        VoxFileBuilder file;
        file.add_model(size, [&](const Coord& voxel) { return voxel % voxel_stride == Coord(0) ? 1 : 0; })
            .add_shape(2 * level_count, 0);
        for (int level = 0; level < level_count; ++level) {
            file.add_group(2 * level, {2 * level + 1, 2 * level + 2})
                .add_transform(2 * level + 1, 2 * level + 2, get_translation(level));
        }
        return save_file("a.vox", file.serialize());
    };
    const auto get_zero_translation = [](int) { return Coord(0); };
    expect_scan_error(write_exponential_scene(Coord(1), 60, get_zero_translation, 1),
                      "expands to more than the maximum of 4000000 nodes");
    expect_scan_error(write_exponential_scene(Coord(64), 16, get_zero_translation, 1), "voxels (maximum 2000000000)");
    expect_scan_error(write_exponential_scene(Coord(256), 10, get_zero_translation, 8),
                      "leaves of 8x8x8 voxels (maximum 4000000)");
    expect_scan_error(write_exponential_scene(
                          Coord(1), 15, [](int level) { return Coord(4096 << level, 0, 0); }, 1),
                      "cubes of edge length 128 (maximum 4096)");

    VdbGrid tiled_grid = make_level_set_sphere(2);
    tiled_grid.tile = {Coord(4096), Coord(4 * 4096 - 1)};
    EXPECT_THAT(run_cairn_render({write_vdb_file({tiled_grid})}).process_result.stderr_text,
                HasSubstr("uniform regions of the level set exceed the maximum of 17179869184 voxels"));
}

TEST_F(MalformedInputTest, ReportsPointCountExceedingFileSize) {
    const std::string las_bytes = make_las_file(cloud, {.point_format = 6, .minor_version = 4});
    std::vector files{las_bytes,
                      "ply\nformat binary_little_endian 1.0\nelement vertex 9999999999999999999\nproperty float "
                      "x\nproperty float y\nproperty float z\nend_header\n" +
                          std::string(120, '\1'),
                      std::string("FIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nPOINTS 357913941\nDATA "
                                  "binary_compressed\n\4\1\1\1\xfc\xff\xff\xff\1ab")};
    overwrite_bytes(files.front(), 247, ~std::uint64_t{0});
    overwrite_bytes(files.emplace_back(to_laz(las_bytes)), 247, std::uint64_t{1} << 60U);
    for (const std::string& file : files) expect_scan_error(save_file("overstated_count", file), "overstated_count: ");
}

TEST_F(MalformedInputTest, SkipsNonFiniteCoordinates) {
    PointCloud non_finite_cloud = cloud;
    for (const double value : {std::nan(""), HUGE_VAL, -HUGE_VAL})
        non_finite_cloud.insert(non_finite_cloud.begin(), 500, {{value, 1, value}});
    const std::string file = save_file("a.ply", make_ply_file(non_finite_cloud));
    expect_scan_matches(cloud, scan_with_memory_limit(file));
    EXPECT_EQ(run_cairn_render({file}).image.compute_difference(
                  run_cairn_render({save_file("b.ply", make_ply_file(cloud))}).image),
              0);
}

TEST_F(MalformedInputTest, CorruptLazAndVdbDoNotCrashOrExhaustMemory) {
    std::vector<std::string> files = make_sample_files()["laz"];
    for (const VdbCompression compression : {VdbCompression::blosc, VdbCompression::none})
        files.push_back(read_file(write_vdb_file({make_level_set_sphere(5)}, compression)));
    for (const std::string& valid_file : files) {
        for (const std::string& corrupt_file : make_corrupt_copies(valid_file, 40)) {
            const ProcessResult result = scan_with_memory_limit(save_file("corrupt", corrupt_file));
            EXPECT_THAT(result.exit_code, testing::AnyOf(0, 1, 3)) << result.stderr_text;
            EXPECT_LT(result.peak_memory_bytes, 500U << 20U);
        }
    }
}

}  // namespace

}  // namespace cairn::test
