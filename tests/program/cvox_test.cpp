#include "loaders/formats/voxels/cvox/cvox.h"

#include "loaders/formats/voxels/cvox/cvox_writer.h"
#include "support/test_http_server.h"
#include "support/voxel_fixture.h"

#include <mutex>
#include <random>

namespace cairn::test {
namespace {

using CvoxTest = VoxelFileTest;

/// Returns all level 0 voxels of `source`.
VolumeTree read_all_voxels(const VoxelSource& source) {
    VolumeTree tree;
    std::mutex mutex;
    const auto add_brick = [&](const NodeKey& key, const Brick& brick) {
        const int level = source.get_volume().get_level(key);
        const auto fill_region = [&](const VoxelBox& local_box, Voxel value) {
            const VoxelBox box = local_box.with_offset(source.get_volume().get_node_corner(key));
            const bool is_interior = source.get_volume().kind == VolumeKind::surface && level > 0;
            tree.fill({box.min << level, ((box.max + 1) << level) - 1}, is_interior ? interior_sentinel : value);
        };
        const std::scoped_lock lock(mutex);
        for (unsigned octant = 0; octant < 8; ++octant) {
            if ((brick.refined_octant_mask >> octant & 1U) != 0) continue;
            brick.voxels.for_each(get_octant_box(octant), fill_region,
                                  [&](const Coord& voxel, Voxel value) { fill_region({voxel, voxel}, value); });
        }
    };
    EXPECT_TRUE(for_each_brick(source, add_brick, {}).empty());
    return tree;
}

/// Returns a canonical representation of `source_tree`: trees with the same voxels give equal maps.
template <typename Tree>
std::map<std::array<int, 4>, Voxel> list_voxel_regions(const Tree& source_tree) {
    VolumeTree tree;
    copy_voxels(source_tree, VoxelBox::make_unbounded(), tree, Coord(0));
    tree.prune();
    std::map<std::array<int, 4>, Voxel> regions;
    const auto add_region = [&](const VoxelBox& box, Voxel value) {
        regions[{box.min.x, box.min.y, box.min.z, box.max.x}] = value;
    };
    tree.for_each(VoxelBox::make_unbounded(), add_region,
                  [&](const Coord& voxel, Voxel value) { add_region({voxel, voxel}, value); });
    return regions;
}

template <typename Tree>
void expect_round_trip(VolumeKind kind, unsigned seed) {
    std::mt19937 generator(seed);
    const auto make_random_coord = [&](unsigned extent) {
        return Coord(generator() % extent, generator() % extent, generator() % extent) - static_cast<int>(extent / 2);
    };
    const auto make_random_value = [&] {
        const auto bits = static_cast<Voxel>(generator());
        if (kind == VolumeKind::blocks) return make_block(bits, bits % 2 == 0 ? 255 : 100);
        return kind == VolumeKind::surface && bits % 2 == 0 ? interior_sentinel : bits;
    };
    Tree tree;
    for (int i = 0; i < 6; ++i) {
        tree.fill(VoxelBox::from_origin_and_size(make_random_coord(8) * 128, Coord(128)), make_random_value());
        tree.fill(VoxelBox::from_origin_and_size(make_random_coord(1100), make_random_coord(20) + 11),
                  make_random_value());
        for (int remaining_count = 30; remaining_count > 0; --remaining_count)
            tree.make_writer().set(make_random_coord(i == 0 ? 3'000'000 : 100), make_random_value());
    }
    tree.prune();
    const auto expected_regions = list_voxel_regions(tree);
    VolumeStyle style;
    style.kind = kind;
    style.band_width = 3;
    const VoxelReader reader = make_in_memory_reader("test", style, {std::move(tree)});
    FileHandle file = FileHandle::create_temporary({});
    const ConversionResult conversion =
        write_cvox([&](const BrickWriter& write_brick) { return build_pyramid(reader, write_brick, {}); }, file);
    const VoxelSourcePtr source = open_cached_cvox(std::move(file), [] {}).source;
    EXPECT_TRUE(list_voxel_regions(read_all_voxels(*source)) == expected_regions)
        << get_volume_kind_name(kind) << ", seed " << seed;
    EXPECT_EQ(scan_voxels(*source).totals.count, conversion.element_count);
}

TEST_F(CvoxTest, RoundTripIsLosslessForAllVolumeKinds) {
    for (unsigned seed = 0; seed < 3; ++seed) {
        expect_round_trip<VolumeTree>(static_cast<VolumeKind>(seed), seed);
        expect_round_trip<LandscapeTree>(static_cast<VolumeKind>(seed), seed + 3);
    }
}

TEST_F(CvoxTest, MatchesSourceAfterRepeatedConversion) {
    for (const std::string& source :
         {write_vdb_file({make_level_set_sphere(40)}), write_vdb_file({make_fog_sphere(9)}),
          write_vox_file(Coord(70), [](const Coord& voxel) { return (voxel.x + voxel.y * voxel.z) % 5; })}) {
        const std::string cvox_path = convert_to_cvox({convert_to_cvox({source})});
        EXPECT_EQ(run_cairn_render({cvox_path}).image.compute_difference(run_cairn_render({source}).image), 0);
        for (const char* key : {"voxels", "size", "kind", "min", "max"}) {
            EXPECT_EQ(run_cairn_scan({cvox_path}).parse_json()[key], run_cairn_scan({source}).parse_json()[key]);
            EXPECT_EQ(run_cairn({"info", "--json", cvox_path}).parse_json()[key],
                      run_cairn_scan({source}).parse_json()[key]);
        }
    }
}

TEST_F(CvoxTest, DoesNotExpandUniformRegion) {
    for (const VdbGrid::Type type : {VdbGrid::Type::color, VdbGrid::Type::fog}) {
        const std::string source =
            write_vdb_file({{.type = type, .tile = VoxelBox::from_origin_and_size({-4096, 0, 4096}, Coord(4096))}});
        const std::string file = convert_to_cvox({source});
        EXPECT_LT(std::filesystem::file_size(file), 2048);
        expect_voxels(run_cairn_scan({file}), 1UL << 36U, Coord(4096));
        const RenderResult close_up_rendering =
            run_cairn_render({source, "--eye", "-2000,2000,8200", "--target", "-2000,2000,0"});
        EXPECT_EQ(close_up_rendering.get_count("nodes_drawn"), 1);
        EXPECT_EQ(close_up_rendering.image.compute_transparent_fraction(), 0);
    }
    const std::string large_grid_path =
        write_vdb_file({{.tile = VoxelBox::from_origin_and_size(Coord(-8192), Coord(16384))}});
    const ProcessResult result =
        run_cairn({"convert", large_grid_path, "-o", temporary_directory / "large.cvox", "--json"});
    EXPECT_EQ(result.parse_json()["voxels"], 1UL << 42U);
    EXPECT_LT(result.peak_memory_bytes, 200U << 20U);
}

TEST_F(CvoxTest, CornerViewOverHttpFetchesSmallFractionOfFile) {
    std::mt19937 generator(1);
    VoxFileBuilder terrain;
    terrain.add_model({256, 256, 4}, [&](auto) { return 1 + generator() % 4; }).add_shape(2, 0).add_transform(0, 1, {});
    std::vector<int> tile_ids;
    for (int i = 0; i < 36; ++i)
        terrain.add_transform(tile_ids.emplace_back(10 + i), 2, {128 + 256 * (i % 6), 128 + 256 * (i / 6), 0});
    const Path file = convert_to_cvox({save_file("terrain.vox", terrain.add_group(1, tile_ids).serialize())});
    const TestHttpServer server(temporary_directory.get_path());
    const Arguments corner_view{"--eye", "60,60,60", "--target", "50,50,0"};
    const RenderResult remote_rendering = run_cairn_render(Arguments{server.get_url(file.filename())} + corner_view);
    EXPECT_LT(remote_rendering.get_count("bytes"), file_size(file) / 20);
    EXPECT_EQ(remote_rendering.image.compute_difference(run_cairn_render(Arguments{file} + corner_view).image), 0);
    EXPECT_LT(remote_rendering.image.compute_transparent_fraction(), 0.1);
}

TEST_F(CvoxTest, ReportsTruncationCorruptionAndUnsupportedVersion) {
    std::string bytes = read_file(convert_to_cvox({write_vdb_file({make_level_set_sphere(20)})}));
    expect_failure(run_cairn_scan({save_file("truncated.cvox", bytes.substr(0, bytes.size() - 1))}), "truncated.cvox",
                   "truncated .cvox file: the footer");
    bytes[100] ^= 1;
    const ProcessResult bit_flip_result = run_cairn_scan({save_file("bit_flip.cvox", bytes)});
    EXPECT_EQ(bit_flip_result.exit_code, 3);
    EXPECT_THAT(bit_flip_result.stderr_text,
                AllOf(HasSubstr("bit_flip.cvox, node"), HasSubstr("corrupt Zstandard data")));
    bytes[4] = 2;
    expect_failure(run_cairn_scan({save_file("newer.cvox", bytes)}), "newer.cvox",
                   "unsupported .cvox version 2 (expected 1)");
}

TEST_F(CvoxTest, OverwritesOnlyCvoxFilesAndRequiresFlag) {
    const std::string source = write_vox_file(Coord(3), [](auto) { return 1; });
    const std::string file = convert_to_cvox({source});
    expect_failure(run_cairn({"convert", source, "-o", file}), file, "--overwrite");
    EXPECT_EQ(run_cairn({"convert", file, "-o", file, "--overwrite"}).exit_code, 0);
    expect_voxels(run_cairn_scan({file}), 27, Coord(3));
    const std::string unrelated_file = save_file("unrelated.cvox", "user data");
    expect_failure(run_cairn({"convert", source, "-o", unrelated_file, "--overwrite"}), unrelated_file,
                   "not a .cvox file");
    EXPECT_EQ(read_file(unrelated_file), "user data");

    EXPECT_EQ(run_cairn({"convert", source, "-o", temporary_directory / "output_directory"}).exit_code, 2);
    EXPECT_THAT(
        run_cairn({"convert", save_file("a.las", make_las_file(cloud, {})), "-o", temporary_directory / "b.cvox"})
            .stderr_text,
        HasSubstr("--voxel-size"));
    EXPECT_THAT(run_cairn({"convert", source, file, "-o", temporary_directory / "b.cvox"}).stderr_text,
                HasSubstr("one source at a time"));
}

TEST_F(CvoxTest, CachesLargeInputUntilModified) {
    const auto write_model = [&](int color_index) {
        return save_file("large.vox",
                         VoxFileBuilder().add_model(Coord(90), [&](auto) { return color_index; }).serialize());
    };
    const Arguments view_arguments{write_model(1), "--view", "top", "--cache-dir", temporary_directory / "cache"};
    EXPECT_GT(run_cairn_render(view_arguments).get_count("bytes"), 2'000'000);
    const RenderResult cached_rendering = run_cairn_render(view_arguments);
    EXPECT_LT(cached_rendering.get_count("bytes"), 100'000);
    EXPECT_EQ(cached_rendering.image.at(160, 120), red);
    EXPECT_THAT(run_cairn({"cache", "--cache-dir", temporary_directory / "cache"}).stdout_text, HasSubstr("large.vox"));
    write_model(2);
    EXPECT_EQ(run_cairn_render(view_arguments).image.at(160, 120), green);
}

}  // namespace
}  // namespace cairn::test
