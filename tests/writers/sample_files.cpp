#include "writers/sample_files.h"

#include "support/temporary_directory.h"
#include "writers/e57_writer.h"
#include "writers/las_writer.h"
#include "writers/raw_writers.h"
#include "writers/voxel_writers.h"

#include <random>

namespace cairn::test {
namespace {

std::vector<std::string> make_las_samples(const PointCloud& cloud) {
    const std::string wkt =
        R"(GEOGCS["WGS 84",DATUM["WGS_1984",SPHEROID["WGS 84",6378137,298.257223563]],PRIMEM["Greenwich",0],UNIT["degree",0.0174532925199433]])";
    return {
        make_las_file(cloud, {.point_format = 3,
                              .vlrs = {make_las_vlr("LASF_Projection", 34735,
                                                    make_geo_keys_vlr({{1024, 1}, {3072, 32633}, {4099, 9002}}))}}),
        make_las_file(cloud, {.point_format = 8,
                              .minor_version = 4,
                              .extra_byte_count = 4,
                              .vlrs = {make_las_vlr("LASF_Spec", 4, make_extra_bytes_descriptor(9, "depth", 0.5, 1))}}),
        make_las_file(cloud, {.point_format = 5, .minor_version = 3, .extra_byte_count = 2}),
        make_las_file(cloud,
                      {.point_format = 10, .minor_version = 4, .vlrs = {make_las_vlr("LASF_Projection", 2112, wkt)}})};
}

std::string make_e57_sample(const PointCloud& cloud) {
    E57TestScan cartesian_scan{{{"cartesianX", {}},
                                {"cartesianY", {}, 17, grid_step},
                                {"cartesianZ", {}},
                                {"colorRed", {}, 8},
                                {"isColorInvalid", {}, 1}},
                               R"(<pose><rotation><w>1</w></rotation><translation><x>5</x></translation></pose>)"};
    for (const Point& point : cloud) {
        const std::array values{point.position.x, point.position.y, point.position.z, 1.0 * point.rgb.r, 0.0};
        for (std::size_t i = 0; i < values.size(); ++i) cartesian_scan.columns[i].values.push_back(values[i]);
    }
    const E57TestScan spherical_scan{{{"sphericalRange", {2, 5}},
                                      {"sphericalAzimuth", {1, 0}},
                                      {"sphericalElevation", {0, 1}},
                                      {"sphericalInvalidState", {0, 1}, 2}}};
    return make_e57_file({cartesian_scan, spherical_scan});
}

std::string to_utf16(const std::string& ascii) {
    std::string text = "\xff\xfe";
    for (const char character : ascii) append_bytes(text, character, '\0');
    return text;
}

std::string make_vox_sample() {
    VoxFileBuilder file;
    file.add_model({3, 2, 4}, [](const Coord& position) { return position.z; }).add_glass_material(2).hide_layer(7);
    file.add_transform(0, 1, {100, 0, 0}, 20)
        .add_group(1, {2, 4})
        .add_transform(2, 3, {10, -20, 30}, 17)
        .add_transform(4, 3, {}, 4, 7)
        .add_shape(3, 0);
    return file.serialize();
}

}  // namespace

std::map<std::string, std::vector<std::string>> make_sample_files() {
    const PointCloud cloud = make_hills({}, 40);
    const BlockNameFunction get_block_name = [](const Coord& position) {
        return position.y == 0 && position.x < 3 ? "minecraft:stone" : "";
    };
    const auto make_region = [&](int compression_type) {
        return make_region_file({{0, 0}}, get_block_name, {compression_type});
    };
    const std::string ply_faces = "element face 1\nproperty list uchar int vertex_indices\n";
    const std::string ply_points =
        "element vertex 2\nproperty float x\nproperty float y\nproperty float z\nproperty list uchar uchar "
        "more\nend_header\n";
    std::map<std::string, std::vector<std::string>> files{
        {"las", make_las_samples(cloud)},
        {"e57", {make_e57_sample(cloud)}},
        {"ply",
         {make_ply_file(cloud), make_ply_file(cloud, std::endian::big),
          "ply\nformat ascii 1.0\n" + ply_faces + ply_points + "3 0 1 2\n1 2 3 0\n4 5 6 1 7\n",
          "ply\nformat binary_little_endian 1.0\n" + ply_faces + ply_points + std::string(27, '\0')}},
        {"pcd",
         {make_pcd_file(cloud, "ascii"), make_pcd_file(cloud, "binary"), make_pcd_file(cloud, "binary_compressed")}},
        {"ptx",
         {"8\n5\n0 0 0\n1 0 0\n0 1 0\n0 0 1\n1 0 0 0\n0 1 0 0\n0 0 1 0\n5 6 7 1\n" +
          format_text_rows(cloud, "{x} {y} {z} 0.5 {r} {g} {b}\n")}},
        {"csv",
         {"40\n" + format_text_rows(cloud),
          "Survey\nPoint No;Easting (m);Northing;Level;Code\n" + format_text_rows(cloud, "7;{x};{y};{z};\"kerb\"\r\n"),
          to_utf16("lon,lat,alt,r,g,b\n" + format_text_rows(cloud, "{x},{y},{z},{r},{g},{b}\n"))}},
        {"vox", {make_vox_sample()}},
        {"schem",
         {make_schem_file(2, Coord(4), get_block_name), make_schem_file(3, Coord(4), get_block_name, {5, -3, 9})}},
        {"region", {make_region(2), make_region(3), make_region(4)}},
    };
    for (const std::string& las_bytes : make_las_samples(cloud)) files["laz"].push_back(to_laz(las_bytes, 16));
    return files;
}

std::vector<std::string> make_corrupt_copies(const std::string& valid_file, std::size_t copy_count) {
    std::mt19937 generator(1);
    std::vector<std::string> copies(copy_count, valid_file);
    for (std::size_t i = 0; i < copy_count; ++i) {
        std::string& copy = copies[i];
        if (i % 4 == 0) copy.resize(valid_file.size() * i / copy_count);

        // Half of the mutations target the first 400 bytes, which contain the header.
        for (std::size_t remaining_mutations = i % 4; remaining_mutations > 0; --remaining_mutations) {
            char& byte =
                copy[generator() % (generator() % 2 == 0 ? std::min<std::size_t>(copy.size(), 400) : copy.size())];
            const std::array<std::uint64_t, 4> values{0, 0xff, generator(),
                                                      static_cast<unsigned char>(byte) ^ 1U << generator() % 8};
            byte = static_cast<char>(values[generator() % values.size()]);
        }
    }
    return copies;
}

}  // namespace cairn::test
