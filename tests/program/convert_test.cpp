#include "loaders/dataset/open/dataset.h"
#include "loaders/io/file_system.h"
#include "support/point_file_fixture.h"
#include "support/test_http_server.h"
#include "writers/tree_writers.h"

#include <csignal>
#include <latch>

namespace cairn::test {
namespace {

namespace fs = std::filesystem;

struct ConvertTest : PointFileTest {
    Path output_directory = temporary_directory / "site/cloud";

    Arguments list_output_parent_directory() const {
        Arguments names;
        for (const auto& entry : fs::directory_iterator(output_directory.parent_path()))
            names.push_back(entry.path().filename());
        return names;
    }
};

TEST_F(ConvertTest, DeepTreeKeepsPointsInNodeBoundsInBothEncodings) {
    cloud = make_hills({-3e5, 4e6, 0}, 150'000);
    for (const Point& point : make_hills({}, 150'000))
        cloud.push_back({cloud.front().position + glm::round(point.position * 10.0) / 1000.0, point.rgb});
    const std::string file = save_file("a.las", make_las_file(cloud));
    for (const Arguments& encoding_arguments : {Arguments{}, Arguments{"--compress"}}) {
        const std::string directory = run_conversion(Arguments{file} + encoding_arguments);
        expect_scan_matches(cloud, run_cairn_scan({directory}));
        FileSystem file_system;
        const PointSourcePtr tree = find_dataset({&directory, 1}, file_system, {}).trees.front();
        std::uint32_t max_level = 0;
        for_each_node(*tree, [&](const NodeRecord& node, const PointBatch& batch) {
            const Box node_bounds = node.key.get_bounds(tree->get_info().cube);
            const Box point_bounds = Box::from_points(batch.read_positions());
            EXPECT_EQ(point_bounds.intersect({node_bounds.min - 1e-8, node_bounds.max + 1e-8}), point_bounds);
            max_level = std::max(max_level, node.key.level);
        });
        EXPECT_GT(max_level, 4);
    }
}

TEST_F(ConvertTest, OutputIsCompatibleWithPotreeViewer) {
    const Path directory = run_conversion({save_file(
        "a.las", make_las_file(cloud, {.point_format = 10, .minor_version = 4, .offset = glm::dvec3(6e5, 5.4e6, 0)}))});
    const nlohmann::json json = nlohmann::json::parse(read_file(directory / "metadata.json"));
    const auto get_edge_length = [&](std::size_t axis) {
        return json["boundingBox"]["max"][axis].get<double>() - json["boundingBox"]["min"][axis].get<double>();
    };
    EXPECT_NEAR(get_edge_length(0), get_edge_length(2), 1e-6);
    EXPECT_EQ(json["hierarchy"]["firstChunkSize"].get<int>() % 22, 0);

    std::size_t stride = 0;
    std::map<std::string, std::string> attribute_types;
    for (const nlohmann::json& attribute : json["attributes"]) {
        stride += attribute["numElements"].get<std::size_t>() * attribute["elementSize"].get<std::size_t>();
        attribute_types[attribute["name"]] = attribute["type"];
        EXPECT_TRUE(attribute["min"].at(0).is_number() && attribute["max"].at(0).is_number());
        EXPECT_THAT(attribute["type"].get<std::string>(), Not(HasSubstr("int64")));
    }
    EXPECT_THAT(attribute_types, testing::IsSupersetOf(std::map<std::string, std::string>{
                                     {"position", "int32"}, {"rgb", "uint16"}, {"gps-time", "double"}}));
    const std::string point_bytes = read_file(directory / "octree.bin");
    ASSERT_EQ(point_bytes.size(), stride * cloud.size());
    for (std::size_t byte_offset = 0; byte_offset < point_bytes.size(); byte_offset += stride)
        ASSERT_LE(Bytes::borrow(std::as_bytes(std::span(point_bytes))).at<std::uint32_t>(byte_offset), 1U << 30U);
}

TEST_F(ConvertTest, FloatPositionsKeep30BitPrecisionDespiteOutliers) {
    for (Point& point : cloud) point.position += std::sin(point.position.x * 1e3) * 1e-5;
    const std::string file = save_file("a.ply", make_ply_file(cloud));
    expect_same_points(read_point_table(run_conversion({file})), read_point_table(file), 64 / 0x1p30);
    cloud.push_back({{0, 0, 0}});
    save_file("a.ply", make_ply_file(cloud));
    expect_same_points(read_point_table(run_conversion({file, "--compress"})), read_point_table(file), 0);
}

TEST_F(ConvertTest, OpensVersion1AndRejectsNewerVersion) {
    std::string metadata = R"({"version": "2.0", "points": 1, "spacing": 1, "offset": [0, 0, 0], "scale": [1, 1, 1],
        "hierarchy": {"firstChunkSize": 22}, "boundingBox": {"min": [0, 0, 0], "max": [9, 9, 9]}, "attributes": [
        {"name": "position", "size": 12, "numElements": 3, "type": "int32"},
        {"name": "serial", "size": 8, "numElements": 2, "type": "uint32", "cairnType": "int64"},
        {"name": "exact x", "size": 8, "type": "double"}, {"name": "exact y", "size": 8, "type": "double"},
        {"name": "exact z", "size": 8, "type": "double"}],
        "cairn": {"exactPositions": true, "bulk": {"min": [1, 2, 3], "max": [2, 3, 4]}, "coordinateSystem": {
        "definition": "", "name": "site", "is_geographic": false, "horizontal": {"name": "foot", "metres": 0.3048},
        "vertical": {"name": "unknown", "metres": 0}}, "version": 1}})";
    std::string hierarchy;
    std::string point_bytes;
    append_bytes(hierarchy, glm::u8vec2(1, 0), std::uint32_t{1}, glm::u64vec2(0, 44));
    append_bytes(point_bytes, glm::ivec3(1, 2, 3), std::int64_t{-7}, glm::dvec3(1.25, 2.5, 3.125));
    save_file("version_1/hierarchy.bin", hierarchy);
    save_file("version_1/octree.bin", point_bytes);
    const std::string file = save_file("version_1/metadata.json", metadata);
    EXPECT_EQ(read_point_table(file), (PointTable{{"x", {1.25}}, {"y", {2.5}}, {"z", {3.125}}, {"serial", {-7}}}));
    EXPECT_EQ(run_cairn_scan({file}).parse_json()["horizontal_unit"], "foot");

    metadata[metadata.size() - 3] = '2';
    EXPECT_THAT(run_cairn_scan({save_file("version_1/metadata.json", metadata)}).stderr_text,
                HasSubstr("cairn.version is 2 (maximum 1); a newer Cairn is required"));
}

TEST_F(ConvertTest, AcceptsOctreeInput) {
    for (const TreeFormat& format : list_tree_formats()) {
        SCOPED_TRACE(format.name);
        const PointCloud origin_cloud = make_hills({}, 1000);
        expect_scan_matches(origin_cloud, run_cairn_scan({run_conversion({format.write(
                                              ReferenceOctree(origin_cloud, 8), temporary_directory / format.name)})}));
    }
}

TEST_F(ConvertTest, ConvertsEmptyPointCloud) {
    const std::string directory = run_conversion({save_file("a.las", make_las_file({}))});
    expect_scan_matches({}, run_cairn_scan({directory}));
    EXPECT_EQ(run_cairn_render({directory}).process_result.exit_code, 0);
}

TEST_F(ConvertTest, OverwritesOnlyConvertOutputAndRequiresFlag) {
    const Arguments command{"convert", save_file("a.las", make_las_file(cloud)), "-o", output_directory};
    ASSERT_EQ(run_cairn(command).exit_code, 0);
    const PointCloud replacement_cloud = make_hills({}, 50);
    save_file("a.las", make_las_file(replacement_cloud));
    EXPECT_THAT(run_cairn(command).stderr_text, HasSubstr("--overwrite"));
    expect_scan_matches(cloud, run_cairn_scan({output_directory}));
    EXPECT_EQ(run_cairn(command + Arguments{"--overwrite"}).exit_code, 0);
    expect_scan_matches(replacement_cloud, run_cairn_scan({output_directory}));
    EXPECT_THAT(list_output_parent_directory(), testing::ElementsAre("cloud"));

    write_file(output_directory / "index.html", "user data");
    EXPECT_THAT(run_cairn(command + Arguments{"--overwrite"}).stderr_text, HasSubstr("index.html"));
    EXPECT_EQ(read_file(output_directory / "index.html"), "user data");
}

TEST_F(ConvertTest, SignalPreservesExistingOutputAndTemporaryFilesAreRemoved) {
    ASSERT_EQ(run_cairn({"convert", save_file("a.las", make_las_file(cloud)), "-o", output_directory}).exit_code, 0);
    save_file("b.las", make_las_file(make_hills({}, 800'000)));
    for (const int signal : {SIGINT, SIGTERM, SIGKILL}) {
        std::latch release_latch(1);
        const TestHttpServer server(temporary_directory.get_path(), [&](const RecordedRequest& request, MockResponse&) {
            if (request.has_range_header() && list_output_parent_directory().size() == 2) release_latch.wait();
        });
        Process process(
            {get_program_path(), "convert", server.get_url("b.las"), "-o", output_directory, "--overwrite"});
        EXPECT_TRUE(wait_until([&] { return list_output_parent_directory().size() == 2; }));
        process.send_signal(signal);
        EXPECT_EQ(process.wait().exit_code, signal == SIGKILL ? 128 + SIGKILL : 1);
        release_latch.count_down();
        expect_scan_matches(cloud, run_cairn_scan({output_directory}));
        EXPECT_EQ(list_output_parent_directory().size(), signal == SIGKILL ? 2 : 1);
    }
    EXPECT_EQ(run_cairn({"convert", temporary_directory / "a.las", "-o", output_directory, "--overwrite"}).exit_code,
              0);
    EXPECT_THAT(list_output_parent_directory(), testing::ElementsAre("cloud"));
}

TEST_F(ConvertTest, WriteFailurePreservesExistingOutputAndRemovesTemporaryFiles) {
    ASSERT_EQ(run_cairn({"convert", save_file("a.las", make_las_file(cloud)), "-o", output_directory}).exit_code, 0);
    const ProcessResult result =
        Process({"prlimit", "--fsize=200000", get_program_path(), "convert",
                 save_file("b.las", make_las_file(make_hills({}, 50'000))), "-o", output_directory, "--overwrite"})
            .wait();
    EXPECT_EQ(result.exit_code, 1);
    EXPECT_THAT(result.stderr_text, AllOf(HasSubstr("site/cloud: not written"), HasSubstr("File too large")));
    expect_scan_matches(cloud, run_cairn_scan({output_directory}));
    EXPECT_THAT(list_output_parent_directory(), testing::ElementsAre("cloud"));
}

TEST_F(ConvertTest, PartialResultDoesNotOverwriteCompleteOutput) {
    const std::string las_bytes = make_las_file(make_hills({}, 1'000'000));
    save_file("a.las", las_bytes);
    const TestHttpServer failing_server(temporary_directory.get_path(),
                                        [&](const RecordedRequest& request, MockResponse& response) {
                                            if (request.has_range_header() && exists(output_directory.parent_path()))
                                                response = {403};
                                        });
    EXPECT_EQ(run_cairn({"convert", failing_server.get_url("a.las"), "-o", output_directory}).exit_code, 1);
    EXPECT_FALSE(exists(output_directory));

    const Arguments truncated_input_command{"convert", save_file("truncated.las", las_bytes.substr(0, 50'000)), "-o",
                                            output_directory, "--overwrite"};
    EXPECT_EQ(run_cairn(truncated_input_command).exit_code, 3);
    EXPECT_EQ(run_cairn({"convert", save_file("b.las", make_las_file(cloud)), "-o", output_directory, "--overwrite"})
                  .exit_code,
              0);
    EXPECT_EQ(run_cairn(truncated_input_command).exit_code, 1);
    expect_scan_matches(cloud, run_cairn_scan({output_directory}));
}

TEST_F(ConvertTest, ChecksDiskSpaceBeforeIndexing) {
    const std::uint64_t point_count = fs::space(temporary_directory.get_path()).available / 30 + 1;
    std::string las_bytes = make_las_file(cloud, {.point_format = 6, .minor_version = 4});
    overwrite_bytes(las_bytes, 247, point_count);
    extend_sparse_file(save_file("sparse.las", las_bytes), 375 + 30 * point_count);
    EXPECT_THAT(run_cairn({"convert", temporary_directory / "sparse.las", "-o", output_directory}).stderr_text,
                HasSubstr("insufficient disk space"));
    EXPECT_THAT(run_cairn_render({temporary_directory / "sparse.las"}).process_result.stderr_text,
                HasSubstr("insufficient disk space"));
}

}  // namespace
}  // namespace cairn::test
