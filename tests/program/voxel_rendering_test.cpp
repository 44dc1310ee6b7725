#include "app/engine/settings/quantity.h"
#include "support/voxel_fixture.h"

#include <numbers>
#include <set>

namespace cairn::test {
namespace {

using VoxelRenderingTest = VoxelFileTest;

/// Returns the arguments for a top-down orthographic view of `center` at `pixels_per_unit`.
Arguments make_plan_view_arguments(const glm::dvec3& center, double pixels_per_unit) {
    return make_camera_arguments(center + glm::dvec3(0, 0, 120 / pixels_per_unit), center) +
           Arguments{"--ortho", "--fov", "90"};
}

bool is_reddish(const Pixel& pixel) {
    return pixel.r > 80 && pixel.g == 0 && pixel.b == 0;
}

/// Returns the color index at `voxel` of an uneven red and blue terrain, or 0 above its surface.
int get_terrain_color_index(const Coord& voxel) {
    const double height =
        12 + 6 * std::sin(voxel.x / 9.0) + 4 * std::sin(voxel.y / 5.0) + (voxel.x * 7 + voxel.y * 13) % 3;
    return voxel.z < height ? 1 + 2 * ((voxel.x / 5 + voxel.y / 3) % 2) : 0;
}

TEST_F(VoxelRenderingTest, CubeHasExactSilhouetteAndThreeFaceShades) {
    const std::string cube_path = write_vox_file(Coord(1), [](auto) { return 1; });
    const TestImage top_image =
        run_cairn_render(Arguments{cube_path} + make_plan_view_arguments({0.5, 0.5, 1}, 100)).image;
    EXPECT_EQ(top_image.crop({110, 70}, {100, 100}).compute_color_fraction(red), 1);
    EXPECT_NEAR(top_image.compute_transparent_fraction(), 1 - 100.0 * 100 / 320 / 240, 1e-9);

    const TestImage oblique_image =
        run_cairn_render(Arguments{cube_path} + make_camera_arguments({3, -2, 3}, glm::dvec3(0.5))).image;
    std::set<int> shades;
    for (const Pixel& pixel : oblique_image.pixels) shades.insert(pixel.r);
    EXPECT_EQ(shades.size(), 4);
}

TEST_F(VoxelRenderingTest, AmbientOcclusionDarkensFloorNearWall) {
    const std::string step_path =
        write_vox_file({8, 8, 2}, [](const Coord& voxel) { return voxel.z == 0 || voxel.x >= 4 ? 1 : 0; });
    const TestImage top_image = run_cairn_render(Arguments{step_path} + make_plan_view_arguments({4, 4, 2}, 20)).image;
    EXPECT_EQ(top_image.at(130, 120), red);
    EXPECT_LT(top_image.at(150, 120).r, 230);
    EXPECT_LT(top_image.at(159, 120).r, top_image.at(150, 120).r - 20);
    EXPECT_EQ(top_image.at(161, 120), red);
}

TEST_F(VoxelRenderingTest, RasterizersMatchInDistantCloseAndOrthographicViews) {
    const std::string terrain_path = save_file(
        "a.vox", VoxFileBuilder().add_model({200, 200, 24}, get_terrain_color_index).add_glass_material(3).serialize());
    for (const Arguments& view_arguments : {Arguments{}, make_camera_arguments({100, 100, 25}, {140, 160, 10}),
                                            Arguments{"--ortho", "--size", "900x600"}}) {
        const TestImage cpu_image =
            run_cairn_render(Arguments{terrain_path, "--rasterizer", "cpu"} + view_arguments).image;
        EXPECT_LT(cpu_image.compute_transparent_fraction(), 0.85);
        for (const char* rasterizer : {"points", "compute"}) {
            EXPECT_LT(cpu_image.compute_difference(
                          run_cairn_render(Arguments{terrain_path, "--rasterizer", rasterizer} + view_arguments).image),
                      0.02)
                << rasterizer;
        }
    }
}

TEST_F(VoxelRenderingTest, HasNoCracksBetweenLevelsAtAnyBudget) {
    const std::string terrain_path = convert_to_cvox({write_vox_file(
        {256, 256, 24}, [](const Coord& voxel) { return std::min(get_terrain_color_index(voxel), 1); })});
    for (const char* budget : {"15k", "30k", "60k", "100k", "2M"}) {
        // Terrain covers the lower part of the image, at distances of up to 150 voxels from the camera.
        const RenderResult rendering = run_cairn_render(Arguments{terrain_path, "--budget", budget, "--fov", "40"} +
                                                        make_camera_arguments({128, 2, 60}, {128, 100, 10}));
        EXPECT_EQ(rendering.image.crop({40, 90}, {240, 150}).compute_fraction(is_reddish), 1) << budget;
        EXPECT_LE(rendering.get_count("points_drawn"), *parse_quantity(budget, Unit::count));
    }
}

TEST_F(VoxelRenderingTest, CoarseLevelsPreserveThinWallAndSurfaceColor) {
    // The thin wall is 1 voxel thick. The coated wall has a red outer layer and a green interior.
    const std::string thin_wall_path = write_vox_file({256, 1, 256}, [](auto) { return 1; });
    const std::string coated_wall_path = write_vox_file({128, 30, 128}, [](const Coord& voxel) {
        return glm::clamp(voxel, Coord(1), {126, 28, 126}) == voxel ? 2 : 1;
    });
    for (const std::string& wall_path : {thin_wall_path, coated_wall_path}) {
        const RenderResult distant_rendering =
            run_cairn_render(Arguments{wall_path} + make_camera_arguments({64, -1200, 64}, {64, 0, 64}));
        EXPECT_EQ(distant_rendering.image.crop({152, 112}, {16, 16}).compute_fraction([](const Pixel& pixel) {
            return pixel.r > 150 && pixel.g < 8;
        }),
                  1);
        EXPECT_LT(distant_rendering.get_count("points_drawn"), 5000);
    }
}

TEST_F(VoxelRenderingTest, WaterIsTranslucent) {
    const auto render_pool_pixel = [&](const char* floor_block) {
        const auto get_block = [&](const Coord& voxel) {
            return std::array{floor_block, "water[level=0]", "water", "barrier"}.at(static_cast<std::size_t>(voxel.y));
        };
        return run_cairn_render({save_file("pool.schem", make_schem_file(3, {9, 4, 9}, get_block)), "--view", "top"})
            .image.at(160, 120);
    };
    const Pixel white_floor_pixel = render_pool_pixel("snow_block");
    const Pixel black_floor_pixel = render_pool_pixel("coal_block");
    EXPECT_GT(white_floor_pixel.r, black_floor_pixel.r + 50);
    EXPECT_GT(black_floor_pixel.b, black_floor_pixel.r + 60);
    EXPECT_EQ(black_floor_pixel.a, 255);
}

TEST_F(VoxelRenderingTest, PointsAndVoxelsOccludeEachOther) {
    const std::string slab_path = write_vox_file({10, 10, 1}, [](auto) { return 1; });
    for (const double height : {0.9, 1.1}) {
        const std::string points_path = save_file(
            "p.las", make_las_file(
                         with_colors(make_plane({0, 0, height}, 10, 100), [](auto) { return glm::u16vec3(0, 255, 0); }),
                         {.point_format = 3}));
        for (const char* rasterizer : {"cpu", "points", "compute"}) {
            const TestImage top_image = run_cairn_render(Arguments{slab_path, points_path, "--rasterizer", rasterizer} +
                                                         make_plan_view_arguments({5, 5, 1}, 10))
                                            .image;
            EXPECT_EQ(top_image.crop({120, 80}, {80, 80}).compute_color_fraction(height < 1 ? red : green), 1);
        }
    }
}

TEST_F(VoxelRenderingTest, FixedPointSizeLeavesNoGapsInVoxels) {
    const std::string slab_path = write_vox_file({100, 100, 1}, [](auto) { return 1; });
    const TestImage top_image =
        run_cairn_render(Arguments{slab_path, "--point-size", "1"} + make_plan_view_arguments({50, 50, 1}, 2)).image;
    EXPECT_EQ(top_image.crop({65, 25}, {190, 190}).compute_color_fraction(red), 1);
}

TEST_F(VoxelRenderingTest, LevelSetSphereHasCircularSilhouetteAndSmoothShading) {
    const TestImage top_image = run_cairn_render(Arguments{write_vdb_file({make_level_set_sphere(10)})} +
                                                 make_plan_view_arguments(glm::dvec3(0), 10))
                                    .image;
    EXPECT_NEAR((1 - top_image.compute_transparent_fraction()) * 320 * 240, std::numbers::pi * 100 * 100, 600);
    for (int y = 40; y < 200; ++y) EXPECT_NEAR(top_image.at(163, y).r, top_image.at(163, y + 1).r, 3) << y;
    EXPECT_GT(top_image.at(160, 190).r, top_image.at(160, 40).r + 30);
}

TEST_F(VoxelRenderingTest, HasNoCracksBetweenSmoothSurfaceAndCoarseBlocks) {
    const std::string sphere_path = convert_to_cvox({write_vdb_file({make_level_set_sphere(90)})});
    for (const char* budget : {"45k", "60k", "70k", "80k", "100k"}) {
        const Arguments view_arguments = Arguments{sphere_path, "--budget", budget, "--size", "480x360"} +
                                         make_camera_arguments({60, -130, 50}, glm::dvec3(0));
        EXPECT_EQ(run_cairn_render(view_arguments).image.crop({90, 50}, {300, 260}).compute_transparent_fraction(), 0)
            << budget;
    }
}

TEST_F(VoxelRenderingTest, FogAbsorptionDependsOnRayLength) {
    // At the default density, a cube with the same volume as the fog has an optical depth of 4.
    const double depth_per_voxel = 4 / std::cbrt(4.0 / 3 * std::numbers::pi * 40 * 40 * 40);
    const Arguments view_arguments = Arguments{write_vdb_file({make_fog_sphere(40)}), "--fog-density", "0.25"} +
                                     make_plan_view_arguments(glm::dvec3(0), 2);
    const TestImage top_image = run_cairn_render(view_arguments).image;
    for (const int offset : {0, 20, 33}) {
        const double chord_length = 2 * std::sqrt(40.0 * 40 - offset * offset);
        EXPECT_NEAR(top_image.at(160 + 2 * offset, 120).a, 255 * (1 - std::exp(-0.25 * depth_per_voxel * chord_length)),
                    6);
    }
    EXPECT_EQ(top_image.crop({0, 0}, {75, 240}).compute_transparent_fraction(), 1);
    const Pixel fire_pixel = run_cairn_render(view_arguments + Arguments{"--fog-color", "fire"}).image.at(160, 120);
    EXPECT_GT(fire_pixel.r, fire_pixel.b + 20);
}

TEST_F(VoxelRenderingTest, FogRaysTerminateAtOpaqueGeometry) {
    const std::string fog_path = write_vdb_file({make_fog_sphere(20)});
    const auto render_green_channel = [&](double floor_height) {
        const PointCloud floor_cloud =
            with_colors(make_plane({-30, -30, floor_height}, 60, 100), [](auto) { return glm::u16vec3(255, 0, 0); });
        return run_cairn_render(Arguments{fog_path,
                                          save_file("floor.las", make_las_file(floor_cloud, {.point_format = 3})),
                                          "--fog-density", "0.3"} +
                                make_plan_view_arguments(glm::dvec3(0), 2))
            .image.at(160, 120)
            .g;
    };
    EXPECT_EQ(render_green_channel(25), 0);
    EXPECT_GT(render_green_channel(0), 60);
    EXPECT_GT(render_green_channel(-25), render_green_channel(0) + 20);
}

TEST_F(VoxelRenderingTest, ElevationColorRangeSpansVoxelBounds) {
    const std::string tower_path = write_vox_file({4, 4, 20}, [](auto) { return 1; });
    const TestImage front_image =
        run_cairn_render({tower_path, "--color", "elevation", "--color-map", "viridis", "--view", "front", "--ortho"})
            .image;
    EXPECT_GT(front_image.at(160, 20).g, 2 * front_image.at(160, 20).b) << "yellow at the top";
    EXPECT_GT(front_image.at(160, 220).b, 2 * front_image.at(160, 220).g) << "violet at the bottom";
}

TEST_F(VoxelRenderingTest, OverlaysOutlineNodesAndTiles) {
    const std::string cube_path = write_vox_file({40, 40, 40}, [](auto) { return 1; });
    const TestImage reference_image = run_cairn_render({cube_path}).image;
    EXPECT_GT(run_cairn_render({cube_path, "--boxes"}).image.compute_difference(reference_image), 0.005);
    EXPECT_GT(run_cairn_render({cube_path, "--tiles"}).image.compute_difference(reference_image), 0.005);
    const std::string untiled_path = write_vox_file(Coord(7), [](auto) { return 1; });
    EXPECT_EQ(
        run_cairn_render({untiled_path, "--tiles"}).image.compute_difference(run_cairn_render({untiled_path}).image),
        0);
}

TEST_F(VoxelRenderingTest, DemoWorldRendersToHorizon) {
    const Arguments view_arguments =
        Arguments{"demo:world"} + make_camera_arguments({8192, 200, 400}, {8192, 16'000, 64});
    const RenderResult rendering = run_cairn_render(view_arguments);
    EXPECT_EQ(rendering.image.crop({80, 122}, {160, 118}).compute_transparent_fraction(), 0);
    EXPECT_EQ(rendering.image.crop({0, 0}, {320, 110}).compute_transparent_fraction(), 1);
    expect_near(run_cairn({"info", "demo:world", "--json"}).parse_json()["size"], {16384, 16384, 256}, 0);
    EXPECT_GT(run_cairn(Arguments{"bench", "--json", "--frames", "2", "--size", "320x240"} + view_arguments)
                  .parse_json()["points_drawn"],
              10'000);
}

}  // namespace
}  // namespace cairn::test
