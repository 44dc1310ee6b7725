#include "support/expectations.h"
#include "support/test_http_server.h"
#include "support/test_image.h"
#include "writers/tree_writers.h"

namespace cairn::test {
namespace {

struct ErrorHandlingTest : testing::Test {
    TemporaryDirectory temporary_directory;
    ReferenceOctree tree{make_hills({}, 5000), 8};
    Path valid_dataset = write_ept(tree, temporary_directory / "valid");
};

TEST_F(ErrorHandlingTest, ReportsUnreadableSourceAndRendersOtherSources) {
    const TestHttpServer server(temporary_directory.get_path());
    const std::string closed_port_url = TestHttpServer(temporary_directory.get_path()).get_url("cloud.js");
    std::filesystem::create_directory(temporary_directory / "empty");
    for (const auto& [source, expected_message] : std::map<std::string, std::string>{
             {temporary_directory / "missing.js", "No such file"},
             {temporary_directory / "empty", "cloud.js, metadata.json, ept.json"},
             {write_file(temporary_directory / "photo.jpg", "\xff\xd8\xff"),
              "unknown file format (supported: Potree 1, "},
             {write_file(temporary_directory / "truncated.js", R"({"octreeDir": "da)"), "invalid JSON: parse error"},
             {write_file(temporary_directory / "no_bounds.js", R"({"octreeDir": "data", "hierarchy": []})"),
              "boundingBox"},
             {server.get_url("missing/ept.json"), "HTTP 404"},
             {closed_port_url, "Connection refused"},
             {"demo:unknown", "demo:valley"},
         }) {
        const RenderResult single_source_rendering = run_cairn_render({source});
        EXPECT_EQ(single_source_rendering.process_result.exit_code, 1);
        EXPECT_THAT(single_source_rendering.process_result.stderr_text,
                    AllOf(HasSubstr(source), HasSubstr(expected_message)));
        EXPECT_TRUE(single_source_rendering.image.pixels.empty());

        const RenderResult two_source_rendering = run_cairn_render({source, valid_dataset, "--size", "900x900"});
        EXPECT_EQ(two_source_rendering.process_result.exit_code, 3);
        EXPECT_EQ(two_source_rendering.process_result.stderr_text, single_source_rendering.process_result.stderr_text);
        EXPECT_EQ(two_source_rendering.get_count("points_drawn"), tree.point_count);
    }
}

TEST_F(ErrorHandlingTest, ReportsCorruptNodeAndRendersItsChildren) {
    for (const TreeFormat& format : list_tree_formats()) {
        if (format.reported_format == "potree2" || format.reported_format == "copc") continue;
        const Path file = format.write(tree, temporary_directory / format.name);
        Path node_path;
        for (const auto& entry : std::filesystem::recursive_directory_iterator(file.parent_path())) {
            if (entry.path().stem() == "r0" || entry.path().stem() == "1-0-0-0") node_path = entry;
        }
        resize_file(node_path, file_size(node_path) - 101);

        const RenderResult rendering = run_cairn_render({file, "--size", "900x900"});
        EXPECT_EQ(rendering.process_result.exit_code, 3) << format;
        EXPECT_THAT(rendering.process_result.stderr_text, HasSubstr(node_path));
        EXPECT_EQ(rendering.get_count("nodes_failed"), 1);
        EXPECT_EQ(rendering.get_count("points_drawn"), tree.point_count - tree.nodes.at("r0").size());
        EXPECT_EQ(run_cairn_scan({file}).exit_code, 3);
    }
}

TEST_F(ErrorHandlingTest, ReadsCompleteNodesOfTruncatedFile) {
    const Path file = write_potree2(tree, temporary_directory.get_path());
    resize_file(temporary_directory / "octree.bin", file_size(temporary_directory / "octree.bin") / 2);
    const ProcessResult result = run_cairn_scan({file});
    EXPECT_EQ(result.exit_code, 3);
    EXPECT_THAT(result.stderr_text, HasSubstr("octree.bin, node "));
    EXPECT_NEAR(result.parse_json()["points"], 2500, 200);
}

TEST_F(ErrorHandlingTest, RejectsCyclicHierarchyPage) {
    write_file(temporary_directory / "valid/ept-hierarchy/2-0-0-0.json", R"({"2-0-0-0": -1})");
    const ProcessResult result = run_cairn_render({valid_dataset}).process_result;
    EXPECT_EQ(result.exit_code, 3);
    EXPECT_THAT(result.stderr_text,
                AllOf(HasSubstr("2-0-0-0.json"), HasSubstr("the page of node 2-0-0-0 refers to itself")));
}

TEST_F(ErrorHandlingTest, UsageErrorExitsWithCode2AndNamesOption) {
    for (const Arguments& invalid_arguments : std::vector<Arguments>{{"--budget", "invalid"},
                                                                     {"--budget", "0"},
                                                                     {"--size", "20000x10"},
                                                                     {"--eye", "1,2"},
                                                                     {"--view", "back"},
                                                                     {"--background", "red"},
                                                                     {"--color", "hue"},
                                                                     {"--rasterizer", "x"},
                                                                     {"--unknown-option"}}) {
        const ProcessResult result = run_cairn_render(Arguments{valid_dataset} + invalid_arguments).process_result;
        EXPECT_EQ(result.exit_code, 2);
        EXPECT_THAT(result.stderr_text, HasSubstr(invalid_arguments.front()));
    }
    EXPECT_EQ(run_cairn({"info"}).exit_code, 2);
}

TEST_F(ErrorHandlingTest, RenderDoesNotOverwriteInput) {
    const std::string original_content = read_file(valid_dataset);
    EXPECT_EQ(run_cairn({"render", valid_dataset, "-o", valid_dataset}).exit_code, 2);
    EXPECT_EQ(read_file(valid_dataset), original_content);
    EXPECT_THAT(run_cairn({"render", valid_dataset, "-o", temporary_directory / "missing_directory/a.png"}).stderr_text,
                HasSubstr("missing_directory/a.png"));
}

TEST_F(ErrorHandlingTest, SuggestsRenderCommandWithoutDisplay) {
    const ProcessResult result = run_cairn({valid_dataset});
    EXPECT_EQ(result.exit_code, 1);
    EXPECT_THAT(result.stderr_text, HasSubstr("cairn render"));
}

}  // namespace
}  // namespace cairn::test
