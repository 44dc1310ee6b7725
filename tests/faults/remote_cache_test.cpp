#include "support/expectations.h"
#include "support/test_http_server.h"
#include "support/test_image.h"
#include "writers/tree_writers.h"

namespace cairn::test {
namespace {

namespace fs = std::filesystem;

struct RemoteCacheTest : testing::Test {
    TemporaryDirectory temporary_directory;
    ReferenceOctree tree{make_hills({}, 20'000), 8};
    Path cache_directory = temporary_directory / "cache";
    Path remote_cache_directory = cache_directory / "remote";

    RenderResult render_url(const std::string& url, const Arguments& extra_arguments = {}) const {
        RenderResult rendering = run_cairn_render(Arguments{url, "--cache-dir", cache_directory} + extra_arguments);
        EXPECT_EQ(rendering.process_result.exit_code, 0) << rendering.process_result.stderr_text;
        return rendering;
    }

    std::uint64_t get_cached_bytes(const Arguments& extra_arguments = {}) const {
        return run_cairn(Arguments{"cache", "--json", "--cache-dir", cache_directory} + extra_arguments)
            .parse_json()["remote_bytes"];
    }
};

TEST_F(RemoteCacheTest, RevalidatesEachCachedFileWithOneRequest) {
    write_potree2(tree, temporary_directory.get_path());
    const TestHttpServer server(temporary_directory.get_path());
    const RenderResult first_rendering = render_url(server.get_url("metadata.json"));
    const RenderResult second_rendering = render_url(server.get_url("metadata.json"));
    EXPECT_EQ(second_rendering.image.compute_difference(first_rendering.image), 0);
    EXPECT_EQ(second_rendering.get_count("bytes"), 0);
    EXPECT_EQ(second_rendering.get_count("requests"), 3);
}

TEST_F(RemoteCacheTest, InvalidatesEntriesWhenRemoteDataChanges) {
    const TestHttpServer server(temporary_directory.get_path());
    const PointCloud cloud = make_hills({}, 5000);
    const ReferenceOctree original_tree(cloud, 8);
    const ReferenceOctree recolored_tree(with_colors(cloud, [](const glm::dvec3&) { return glm::u16vec3(0, 255, 0); }),
                                         8);
    for (const TreeFormat& format : list_tree_formats()) {
        const std::string url = server.get_url(format.write(original_tree, temporary_directory / format.name)
                                                   .lexically_relative(temporary_directory.get_path()));
        render_url(url);
        const Path file = format.write(recolored_tree, temporary_directory / format.name);
        EXPECT_EQ(render_url(url).image.compute_difference(run_cairn_render({file}).image), 0) << format;
    }
}

TEST_F(RemoteCacheTest, DoesNotServeCachedDataAfterHttp403) {
    write_potree2(tree, temporary_directory.get_path());
    const TestHttpServer server(temporary_directory.get_path(),
                                [](const RecordedRequest& request, MockResponse& response) {
                                    if (!request.headers.contains("X-Key") && request.path == "/octree.bin")
                                        response = {403};
                                });
    render_url(server.get_url(""), {"--header", "X-Key: 1"});
    EXPECT_EQ(run_cairn_render({server.get_url(""), "--cache-dir", cache_directory}).process_result.exit_code, 1);
}

TEST_F(RemoteCacheTest, OmitsCredentialsAndUsesOwnerOnlyPermissions) {
    write_ept(tree, temporary_directory.get_path());
    const TestHttpServer server(temporary_directory.get_path());
    render_url(server.get_url("ept.json?sig=secret").insert(7, "user:secret@"), {"--header", "X-Key: secret"});
    EXPECT_EQ(fs::status(remote_cache_directory).permissions(), fs::perms::owner_all);
    ASSERT_GT(get_cached_bytes(), 0);
    for (const Path& entry_path : fs::directory_iterator(remote_cache_directory)) {
        EXPECT_THAT(entry_path.string() + read_file(entry_path),
                    AllOf(Not(HasSubstr("secret")), Not(HasSubstr("127.0.0.1"))));
    }
}

TEST_F(RemoteCacheTest, SkipsResponsesWithoutEtagOrWithNoStore) {
    write_potree2(tree, temporary_directory.get_path());
    for (const TestHttpServer::ResponseHook& response_hook : std::initializer_list<TestHttpServer::ResponseHook>{
             [](const RecordedRequest&, MockResponse& response) { response.headers.erase("ETag"); },
             [](const RecordedRequest&, MockResponse& response) {
                 response.headers["Cache-Control"] = "private, No-Store";
             }}) {
        render_url(TestHttpServer(temporary_directory.get_path(), response_hook).get_url(""));
        EXPECT_EQ(get_cached_bytes(), 0);
    }
}

TEST_F(RemoteCacheTest, EnforcesSizeLimitAndSupportsClear) {
    write_ept(tree, temporary_directory.get_path());
    const TestHttpServer server(temporary_directory.get_path());
    render_url(server.get_url(""), {"--remote-cache-size", "100k"});
    EXPECT_THAT(get_cached_bytes(), AllOf(testing::Gt(50 * 1024), testing::Le(100 * 1024)));
    EXPECT_EQ(get_cached_bytes({"--clear"}), 0);
    render_url(server.get_url(""), {"--remote-cache-size", "0"});
    EXPECT_EQ(get_cached_bytes(), 0);
}

TEST_F(RemoteCacheTest, RefetchesCorruptEntries) {
    write_potree2(tree, temporary_directory.get_path());
    const TestHttpServer server(temporary_directory.get_path());
    const TestImage expected_image = render_url(server.get_url("metadata.json")).image;
    for (std::size_t entry_count = 0; const Path& entry_path : fs::directory_iterator(remote_cache_directory)) {
        std::string content = read_file(entry_path);
        content[++entry_count * 7 % content.size()] ^= 1;
        write_file(entry_path, entry_count % 3 == 0 ? content.substr(0, content.size() / 2) : content);
    }
    EXPECT_EQ(render_url(server.get_url("metadata.json")).image.compute_difference(expected_image), 0);
    EXPECT_EQ(render_url(server.get_url("metadata.json")).get_count("bytes"), 0);
}

}  // namespace

}  // namespace cairn::test
