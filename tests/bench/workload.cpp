#include "bench/synthetic_scans.h"
#include "support/voxel_fixture.h"
#include "writers/e57_writer.h"
#include "writers/tree_writers.h"

#include <cstdio>

namespace cairn::test {
namespace {

std::string encode_e57(const PointCloud& cloud) {
    E57TestScan scan;
    for (int axis = 0; axis < 3; ++axis) {
        E57Column position_column{std::string("cartesian") + "XYZ" [axis], {}, 34, grid_step};
        E57Column color_column{
            std::array{"colorRed", "colorGreen", "colorBlue"}.at(static_cast<std::size_t>(axis)), {}, 8};
        for (const Point& point : cloud) {
            position_column.values.push_back(point.position[axis]);
            color_column.values.push_back(point.rgb[axis]);
        }
        scan.columns.insert(scan.columns.end(), {position_column, color_column});
    }
    return make_e57_file({scan});
}

void write_tiles(const PointCloud& cloud, const Path& output_directory) {
    constexpr std::ptrdiff_t tile_count = 1000;
    const auto get_tile_begin = [&](std::ptrdiff_t tile_index) {
        return cloud.begin() + tile_index * std::ssize(cloud) / tile_count;
    };
    for (std::ptrdiff_t tile_index = 0; tile_index < tile_count; ++tile_index) {
        write_file(output_directory / fmt::format("{}.las", tile_index),
                   make_las_file({get_tile_begin(tile_index), get_tile_begin(tile_index + 1)}, {.point_format = 3}));
    }
}

void write_points(const PointCloud& cloud, const Path& output_path) {
    const auto encode_las = [&] { return make_las_file(cloud, {.point_format = 3}); };
    const std::map<std::string, std::function<void()>> writers{
        {".las", [&] { write_file(output_path, encode_las()); }},
        {".laz", [&] { write_file(output_path, to_laz(encode_las())); }},
        {".ply", [&] { write_file(output_path, make_ply_file(cloud)); }},
        {".xyz", [&] { write_file(output_path, format_text_rows(cloud)); }},
        {".pcd", [&] { write_file(output_path, make_pcd_file(cloud, "binary")); }},
        {".e57", [&] { write_file(output_path, encode_e57(cloud)); }},
        {".tiles", [&] { write_tiles(cloud, output_path); }},
        {".ept", [&] { write_ept(ReferenceOctree(cloud, 128), output_path); }},
        {".potree1", [&] { write_potree1(ReferenceOctree(cloud, 128), output_path); }},
        {".copc",
         [&] { rename(write_copc(ReferenceOctree(cloud, 128), output_path), output_path / "cloud.copc.laz"); }},
    };
    writers.at(output_path.extension().string())();
}

void write_voxels(const Path& output_path) {
    const auto is_ground = [](const Coord& coord, int height) {
        return height < 14 + 8 * std::sin(coord.x / 9.0) * std::cos((coord.y + coord.z - height) / 13.0);
    };
    const auto get_block_name = [&](const Coord& coord) {
        return std::string(is_ground(coord, coord.y) ? "minecraft:stone" : "");
    };
    if (output_path.extension() == ".vdb") {
        write_vdb(output_path, {output_path.stem() == "fog" ? make_fog_sphere(120) : make_level_set_sphere(200)});
    } else if (output_path.extension() == ".vox") {
        write_file(output_path, VoxFileBuilder()
                                    .add_model(Coord(256),
                                               [&](const Coord& coord) {
                                                   return is_ground(coord, coord.z / 4) ? 1 + coord.z % 3 : 0;
                                               })
                                    .serialize());
    } else if (output_path.extension() == ".schem") {
        write_file(output_path, make_schem_file(2, {512, 32, 512}, get_block_name));
    } else {
        std::vector<std::pair<int, int>> chunks;
        chunks.reserve(1024);
        for (int i = 0; i < 1024; ++i) chunks.emplace_back(i % 32, i / 32);
        write_file(output_path, make_region_file(chunks, get_block_name));
    }
}

void write_workload(const Arguments& arguments) {
    const auto scan = arguments.size() > 2
                          ? std::ranges::find(get_synthetic_scans(), arguments[0], &SyntheticScan::name)
                          : get_synthetic_scans().end();
    if (arguments.size() == 2 && arguments[0] == "voxels") {
        write_voxels(std::filesystem::absolute(arguments[1]));
    } else if (scan != get_synthetic_scans().end()) {
        const PointCloud cloud = scan->generate(static_cast<std::size_t>(std::stod(arguments[1]) * 1e6));
        for (const std::string& output_path : std::span(arguments).subspan(2))
            write_points(cloud, std::filesystem::absolute(output_path));
    } else {
        throw std::invalid_argument(
            "usage: cairn_workload terrestrial|indoor|corridor|deep MILLION_POINTS "
            "NAME.las|laz|ply|xyz|pcd|e57|tiles|ept|potree1|copc...\n"
            "       cairn_workload voxels fog.vdb|NAME.vdb|vox|schem|mca");
    }
}

}  // namespace

}  // namespace cairn::test

int main(int argc, char** argv) try {
    cairn::test::write_workload({argv + 1, argv + argc});
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
