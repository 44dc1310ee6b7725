#pragma once

#include "oracle/oracle.h"
#include "support/point_file_fixture.h"
#include "writers/voxel_writers.h"

namespace cairn::test {

struct VoxelFileTest : PointFileTest {
    std::string write_vdb_file(const std::vector<VdbGrid>& grids, VdbCompression compression = VdbCompression::blosc) {
        return write_vdb(temporary_directory / fmt::format("{}.vdb", ++file_counter), grids, compression);
    }

    /// Writes a .vox file with one model whose minimum corner is the origin, and returns its path.
    std::string write_vox_file(const Coord& size, const std::function<int(const Coord&)>& get_color) {
        return save_file(fmt::format("{}.vox", ++file_counter),
                         VoxFileBuilder().add_model(size, get_color).serialize());
    }

    std::string convert_to_cvox(const Arguments& arguments) {
        const Path output_path = temporary_directory / fmt::format("{}.cvox", ++file_counter);
        const ProcessResult result = run_cairn(Arguments{"convert", "-o", output_path} + arguments);
        EXPECT_EQ(result.exit_code, 0) << result.stderr_text;
        return output_path;
    }
};

inline VdbGrid make_level_set_sphere(float radius) {
    const auto compute_signed_distance = [radius](const glm::vec3& position) { return glm::length(position) - radius; };
    return {"surface", VdbGrid::Type::level_set, VoxelBox{Coord(0), Coord(0)}.with_margin(static_cast<int>(radius) + 4),
            compute_signed_distance};
}

inline VdbGrid make_fog_sphere(float radius) {
    const VdbGrid grid = make_level_set_sphere(radius);
    return {"density", VdbGrid::Type::fog, grid.box,
            [radius](const glm::vec3& position) { return glm::length(position) < radius ? 1.0F : 0.0F; }};
}

inline void expect_voxels(const ProcessResult& result, std::uint64_t expected_count, const Coord& expected_size,
                          int expected_exit_code = 0) {
    EXPECT_EQ(result.exit_code, expected_exit_code) << result.stderr_text;
    EXPECT_EQ(result.parse_json()["voxels"], expected_count);
    expect_near(result.parse_json()["size"], expected_size, 0);
}

inline void expect_failure(const ProcessResult& result, const std::string& source,
                           const std::string& expected_message) {
    EXPECT_EQ(result.exit_code, 1) << expected_message;
    EXPECT_THAT(result.stderr_text, AllOf(HasSubstr(source), HasSubstr(expected_message)));
}

}  // namespace cairn::test
