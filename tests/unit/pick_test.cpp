#include "app/cli/commands/headless_view.h"
#include "app/engine/scene/inspect.h"
#include "app/engine/settings/filter_parser.h"
#include "loaders/io/file_system.h"
#include "support/voxel_fixture.h"

namespace cairn::test {
namespace {

using testing::Pair;

struct PickTest : VoxelFileTest {
    FileSystem file_system;
    Options options;
    std::unique_ptr<HeadlessView> view;
    Frame frame;

    void load_source(const std::string& source) {
        view.reset();
        options.sources = {source};
        options.image_size = {320, 240};
        view = std::make_unique<HeadlessView>(options, file_system);
        frame = view->load_initial_view([](const Frame&) {});
    }

    void set_top_down_camera(const glm::dvec3& position) {
        options.viewpoint = {position + glm::dvec3(0, 0, 200), position};
    }

    std::map<std::string, std::string> inspect_center_pixel() const {
        const std::optional<PickHit> hit = pick_pixel(frame, {160, 120}, 3);
        if (!hit) return {};
        const Properties properties = make_inspection_job(*hit)({});
        return {properties.begin(), properties.end()};
    }
};

TEST_F(PickTest, ReturnsPointRenderedAtEachPixel) {
    cloud = make_hills({512'000, 5'403'000, 100}, 40'000);
    // Each point's color encodes its index.
    for (std::size_t i = 0; i < cloud.size(); ++i) cloud[i].rgb = {i % 256, i / 256, 9};
    const std::string file = save_file("a.las", make_las_file(cloud, {7, 4}));
    for (const bool is_filtered : {false, true}) {
        Arguments arguments{file};
        if (is_filtered) {
            arguments = {file,    "--ortho",        "--classes",    "200",   "--clip-z",
                         "..101", "--clip-outside", "--rasterizer", "points"};
            options.settings.is_orthographic = true;
            options.settings.filter = {{.height_range = parse_interval("..101"), .is_inverted = true},
                                       parse_classes("200")};
        }
        const TestImage image = run_cairn_render(arguments).image;
        load_source(file);
        int drawn_count = 0;
        int mismatch_count = 0;
        for (int pixel_index = 0; pixel_index < 320 * 240; pixel_index += 23) {
            const Pixel& pixel = image.at(pixel_index % 320, 239 - pixel_index / 320);
            const std::optional<PickHit> hit = pick_pixel(frame, {pixel_index % 320, pixel_index / 320}, 0);
            drawn_count += pixel.a != 0 ? 1 : 0;
            const bool is_match =
                hit ? pixel.a != 0 && glm::distance(hit->position, cloud[pixel.r + 256U * pixel.g].position) < 1e-8
                    : pixel.a == 0;
            mismatch_count += is_match ? 0 : 1;
            EXPECT_TRUE(!hit || !is_filtered || (hit->position.z > 101 && hit->position.x >= 512'032));
        }
        EXPECT_GT(drawn_count, 200);
        EXPECT_LE(mismatch_count, drawn_count / 100) << "more mismatches than rounding explains";
    }
}

TEST_F(PickTest, EdgeSnappingIgnoresIsolatedPoint) {
    cloud = make_plane({}, 200, 200, 1);
    cloud.push_back({{100, 100, 100}});
    set_top_down_camera({100, 100, 0});
    load_source(save_file("a.las", make_las_file(cloud, {7, 4})));
    EXPECT_EQ(pick_with_edge_snapping(frame, {160, 120}, 9).value_or(PickHit{}).position.z, 100);
    EXPECT_NEAR(pick_with_edge_snapping(frame, {162, 120}, 9).value_or(PickHit{}).position.x, 102, 1.5);
    EXPECT_NEAR(pick_with_edge_snapping(frame, {162, 120}, 9).value_or(PickHit{}).position.z, 0, 1e-3);
}

TEST_F(PickTest, ReturnsStoredAttributesOfPointPassingFilter) {
    const glm::dvec3 position(512'000.001, 5'403'000.002, 100.003);
    const std::string fields = make_extra_bytes_descriptor(4, "Echo width", 0.1, 50) +
                               make_extra_bytes_descriptor(1, "flag") + make_extra_bytes_descriptor(7, "serial");
    std::string las_bytes =
        make_las_file({{.position = position, .classification = 2}, {.position = position, .classification = 200}},
                      {.point_format = 7,
                       .minor_version = 4,
                       .extra_byte_count = 11,
                       .vlrs = {make_las_vlr("LASF_Spec", 4, fields)}});
    las_bytes.resize(las_bytes.size() - 11);
    append_bytes(las_bytes, std::int16_t{-33}, std::uint8_t{7}, (std::uint64_t{1} << 60U) + 1);
    options.settings.filter.classes = parse_classes("200");
    set_top_down_camera(position);
    load_source(save_file("a.las", las_bytes));
    EXPECT_THAT(
        inspect_center_pixel(),
        testing::IsSupersetOf({Pair("x", "512000.001"), Pair("y", "5403000.002"), Pair("z", "100.003"),
                               Pair("classification", "200"), Pair("gps_time", "300000000.000001"),
                               Pair("Echo width", "46.7"), Pair("flag", "7"), Pair("serial", "1152921504606846977")}));
    EXPECT_EQ(collect_classes(view->get_scene().get_visible_trees()), parse_classes("2,200"));
}

TEST_F(PickTest, SnapsToNearbyEdge) {
    cloud = make_plane({-50, -50, 0}, 100, 200);
    std::ranges::copy(make_plane({0, -20, 40}, 40, 80), std::back_inserter(cloud));
    set_top_down_camera({});
    load_source(save_file("roof.las", make_las_file(cloud)));
    glm::ivec2 cursor(170, 120);
    while (pick_pixel(frame, cursor, 9)->position.z == 40) --cursor.x;
    EXPECT_EQ(pick_with_edge_snapping(frame, cursor, 9)->position.z, 40);
    cursor.x -= 4;
    EXPECT_EQ(pick_with_edge_snapping(frame, cursor, 9)->position, pick_pixel(frame, cursor, 9)->position);
}

TEST_F(PickTest, SurfacePositionOutlivesScene) {
    set_top_down_camera({});
    load_source(save_file("plane.las", make_las_file(make_plane({-50, -50, 7}, 100, 200))));
    view.reset();
    const std::optional<glm::dvec3> position = pick_surface_position(frame, {170, 110}, 3);
    ASSERT_TRUE(position);
    EXPECT_LT(glm::distance(*position, frame.opaque.view.unproject({170.5, 110.5}, 193)), 1e-3);
    EXPECT_FALSE(pick_surface_position(frame, {5, 5}, 3));
}

TEST_F(PickTest, FindsSurfaceOfQuadNearPixel) {
    set_top_down_camera({1, 1, 0});
    options.viewpoint.eye->z = 20;
    load_source(write_vox_file({2, 2, 1}, [](const Coord&) { return 1; }));
    ASSERT_FALSE(frame.opaque.quads.empty());
    glm::ivec2 missed_pixel(160, 120);
    while (pick_surface_position(frame, missed_pixel, 0)) --missed_pixel.x;
    EXPECT_TRUE(pick_surface_position(frame, missed_pixel - glm::ivec2(6, 0), 12));
    EXPECT_FALSE(pick_surface_position(frame, missed_pixel - glm::ivec2(20, 0), 12));
}

TEST_F(PickTest, HitsInteriorVoxelsExposedByClip) {
    const std::string file = write_vox_file({20, 20, 20}, [](const Coord& voxel) { return voxel.z < 10 ? 3 : 1; });
    set_top_down_camera({4.5, 7.5, 0});
    load_source(file);
    EXPECT_THAT(inspect_center_pixel(),
                testing::IsSupersetOf({Pair("x", "4.5"), Pair("y", "7.5"), Pair("z", "19.5"), Pair("red", "255")}));
    options.settings.filter.clip.height_range = parse_interval("..6");
    for (const double height : {20.0, 200.0}) {  // Voxels are drawn as quads at 20 and as points at 200.
        options.viewpoint.eye->z = height;
        load_source(file);
        EXPECT_THAT(inspect_center_pixel(), testing::IsSupersetOf({Pair("z", "5.5"), Pair("blue", "255")}));
        EXPECT_EQ(pick_pixel(frame, {160, 120}, 0)->position.z, 6);
    }
}

TEST_F(PickTest, IgnoresClippedVoxelsBeforeNodeReloads) {
    set_top_down_camera({4.5, 7.5, 0});
    load_source(write_vox_file({20, 20, 20}, [](const Coord& voxel) { return voxel.z == 2 || voxel.z == 15 ? 1 : 0; }));
    view->get_settings().filter.clip.height_range = parse_interval("..10");
    const std::optional<PickHit> hit = pick_pixel(view->compose_frame(view->get_request().camera), {160, 120}, 0);
    ASSERT_TRUE(hit && hit->style->needs_content(*hit->node));
    EXPECT_EQ(hit->position.z, 3);
}

TEST_F(PickTest, HitsFogOnlyWhereVisible) {
    set_top_down_camera({});
    load_source(write_vdb_file({make_fog_sphere(30)}));
    const std::map<std::string, std::string> properties = inspect_center_pixel();
    EXPECT_EQ(properties.at("density"), "1");
    EXPECT_NEAR(std::stod(properties.at("z")), 20, 9);
    EXPECT_FALSE(pick_pixel(frame, {5, 5}, 3));
}

}  // namespace
}  // namespace cairn::test
