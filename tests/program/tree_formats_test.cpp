#include "loaders/dataset/open/dataset.h"
#include "loaders/io/file_system.h"
#include "octree/stream/traversal.h"
#include "support/expectations.h"
#include "support/test_http_server.h"
#include "support/test_image.h"
#include "writers/tree_writers.h"

namespace cairn::test {
namespace {

struct TreeFormatTest : testing::TestWithParam<TreeFormat> {
    TemporaryDirectory temporary_directory;
    PointCloud cloud = make_hills({100, -200, 30}, 4000);
    ReferenceOctree tree{cloud, 8};

    Path write_dataset() const { return GetParam().write(tree, temporary_directory / "Überblick 地図"); }
};

TEST_P(TreeFormatTest, ReadsAllPointsFromDiskAndOverHttp) {
    const Path file = write_dataset();
    const TestHttpServer server(temporary_directory.get_path());
    expect_scan_matches(cloud, run_cairn_scan({file}));
    expect_scan_matches(cloud,
                        run_cairn_scan({server.get_url(file.lexically_relative(temporary_directory.get_path()))}));
    if (GetParam().reported_format == "copc") return;
    for (const std::string& directory :
         {file.parent_path().string(), server.get_url("Überblick 地図"), server.get_url("Überblick 地図/")}) {
        expect_scan_matches(cloud, run_cairn_scan({directory}));
    }
}

TEST_P(TreeFormatTest, DetectsFormatByContentAndReadsMetadataWithoutScan) {
    const Path file = write_dataset();
    const Path renamed_path = file.parent_path() / "renamed.dat";
    std::filesystem::rename(file, renamed_path);
    const nlohmann::json info = run_cairn({"info", renamed_path, "--json"}).parse_json();
    EXPECT_EQ(info["format"], GetParam().reported_format);
    EXPECT_EQ(info["points"], cloud.size());
    expect_near(info["min"], tree.bounds.min, 1e-6);
    EXPECT_THAT(info["attributes"].get<Arguments>(), testing::IsSupersetOf({"red", "intensity", "classification"}));
}

TEST_P(TreeFormatTest, MatchesReferenceImage) {
    const Path file = write_dataset();
    const Path reference_path = write_ept(tree, temporary_directory / "reference");
    for (const char* color_mode : {"rgb", "Intensity"}) {
        const Arguments view_arguments{"--eye",   "120,-240,80",  "--target", "132,-168,36", "--size",
                                       "900x900", "--point-size", "5",        "--color",     color_mode};
        const RenderResult rendering = run_cairn_render(view_arguments + Arguments{file});
        EXPECT_EQ(rendering.get_count("points_drawn"), cloud.size());
        EXPECT_LT(rendering.image.compute_transparent_fraction(), 0.95);
        EXPECT_LT(
            rendering.image.compute_difference(run_cairn_render(view_arguments + Arguments{reference_path}).image),
            0.002);
    }
}

TEST_P(TreeFormatTest, RendersChildrenOfEmptyInnerNode) {
    tree.point_count -= std::exchange(tree.nodes.at("r0"), {}).size();
    const RenderResult rendering = run_cairn_render({write_dataset(), "--size", "900x900"});
    EXPECT_EQ(rendering.process_result.exit_code, 0) << rendering.process_result.stderr_text;
    EXPECT_EQ(rendering.get_count("points_drawn"), tree.point_count);
}

INSTANTIATE_TEST_SUITE_P(, TreeFormatTest, testing::ValuesIn(list_tree_formats()), testing::PrintToStringParamName());

TEST(Potree1Test, RendersNodesWithZeroDeclaredCountWithinBudget) {
    const TemporaryDirectory temporary_directory;
    const Path file = write_potree1(ReferenceOctree(make_hills({}, 40'000), 32), temporary_directory.get_path(), 4);
    nlohmann::json json = nlohmann::json::parse(read_file(file));
    for (nlohmann::json& entry : json["hierarchy"]) entry[1] = 0;
    write_file(file, json.dump());

    EXPECT_EQ(run_cairn({"info", file, "--json"}).parse_json()["points"], 40'000);
    EXPECT_EQ(run_cairn_render({file, "--size", "1800x1800"}).get_count("points_drawn"), 40'000);
    EXPECT_THAT(run_cairn_render({file, "--budget", "20k"}).get_count("points_drawn"),
                AllOf(testing::Gt(18'000), testing::Le(20'000)));
}

TEST(Potree1Test, DecodesPackedNormalsToThreeAttributes) {
    const TemporaryDirectory temporary_directory;
    FileSystem file_system;
    const PointSourcePtr source =
        find_dataset(Arguments{write_potree1(ReferenceOctree({Point{}}, 8), temporary_directory.get_path(), 8)},
                     file_system, {})
            .trees.front();
    glm::dvec3 normal(0);
    const auto read_normal = [&](const PointBatch& batch) {
        normal = {batch.read_values(*batch.find("normal_x"))[0], batch.read_values(*batch.find("normal_y"))[0],
                  batch.read_values(*batch.find("normal_z"))[0]};
    };
    traverse_tree(*source, {[](const NodeRecord&) { return true; },
                            [&](const NodeRecord& node, const Bytes& bytes) {
                                read_normal(source->decode_points(node, bytes, {{}, true}));
                            }});
    EXPECT_LT(glm::distance(normal, {1, 0, 0}), 0.01);
}

TEST(DemoDatasetTest, HasOverOneBillionPointsAndRespectsBudget) {
    const nlohmann::json info = run_cairn({"info", "demo:valley", "--json"}).parse_json();
    EXPECT_GT(info["points"], 1'000'000'000);
    EXPECT_THAT(info["attributes"].get<Arguments>(), testing::IsSupersetOf({"red", "intensity", "classification"}));

    const Arguments view_arguments{"demo:valley", "--eye", "414130,5149230,720", "--target", "414130,5149330,600",
                                   "--budget",    "500k"};
    const RenderResult rendering = run_cairn_render(view_arguments);
    EXPECT_THAT(rendering.get_count("points_drawn"), AllOf(testing::Gt(400'000), testing::Le(500'000)));
    EXPECT_LT(rendering.image.compute_transparent_fraction(), 0.001);
    EXPECT_EQ(rendering.image.compute_difference(run_cairn_render(view_arguments).image), 0);
}

}  // namespace
}  // namespace cairn::test
