#include "support/expectations.h"
#include "support/test_http_server.h"
#include "support/test_image.h"
#include "writers/las_writer.h"
#include "writers/tree_writers.h"

#include <atomic>
#include <mutex>

namespace cairn::test {
namespace {

struct RemoteTest : testing::Test {
    TemporaryDirectory temporary_directory;
    PointCloud cloud = make_hills({}, 20'000);
    ReferenceOctree tree{cloud, 8};
    Arguments corner_view{"--eye", "5,5,23", "--target", "5,5,0", "--fov", "30"};

    /// Renders `corner_view` of `file` from `server`, expects the same image as from disk, and returns the remote
    /// rendering with its transfer statistics.
    RenderResult render_and_verify_corner(const TestHttpServer& server, const Path& file) const {
        RenderResult remote_rendering = run_cairn_render(
            corner_view + Arguments{server.get_url(file.lexically_relative(temporary_directory.get_path()))});
        EXPECT_EQ(remote_rendering.process_result.exit_code, 0) << remote_rendering.process_result.stderr_text;
        EXPECT_LT(remote_rendering.image.compute_transparent_fraction(), 0.1);
        EXPECT_EQ(remote_rendering.image.compute_difference(run_cairn_render(corner_view + Arguments{file}).image), 0);
        return remote_rendering;
    }

    /// Renders Potree 2 data from a server that applies `response_hook` only to responses for octree.bin.
    RenderResult render_with_octree_hook(const std::function<void(MockResponse&)>& response_hook) const {
        write_potree2(tree, temporary_directory.get_path());
        const TestHttpServer server(temporary_directory.get_path(),
                                    [&](const RecordedRequest& request, MockResponse& response) {
                                        if (request.path == "/octree.bin") response_hook(response);
                                    });
        return run_cairn_render(corner_view + Arguments{server.get_url("metadata.json")});
    }
};

TEST_F(RemoteTest, LoadsHierarchyPagesOnDemand) {
    for (const auto& [file, page_suffix] : {std::pair{write_potree1(tree, temporary_directory / "a"), ".hrc"},
                                            {write_ept(tree, temporary_directory / "b", "binary", true), ".gz"}}) {
        const TestHttpServer server(temporary_directory.get_path());
        render_and_verify_corner(server, file);
        const std::size_t corner_request_count = server.count_requests_with_suffix(page_suffix);
        run_cairn_scan({server.get_url(file.lexically_relative(temporary_directory.get_path()))});
        const std::size_t scan_request_count = server.count_requests_with_suffix(page_suffix) - corner_request_count;
        EXPECT_GE(corner_request_count, 2);
        EXPECT_LT(corner_request_count * 5, scan_request_count);
    }
}

TEST_F(RemoteTest, CornerViewFetchesSmallFractionOfFile) {
    const TestHttpServer server(temporary_directory.get_path());
    render_and_verify_corner(server, write_potree2(tree, temporary_directory.get_path()));
    std::map<std::string, std::size_t> bytes_sent_by_path;
    for (const RecordedRequest& request : server.get_requests()) bytes_sent_by_path[request.path] += request.bytes_sent;
    EXPECT_LT(bytes_sent_by_path["/hierarchy.bin"] * 5, file_size(temporary_directory / "hierarchy.bin"));
    EXPECT_LT(bytes_sent_by_path["/octree.bin"] * 5, file_size(temporary_directory / "octree.bin"));
    const Path copc_path = write_copc(tree, temporary_directory.get_path());
    EXPECT_LT(render_and_verify_corner(server, copc_path).get_count("bytes") * 5, file_size(copc_path));
}

TEST_F(RemoteTest, MergesAdjacentRangesWithLowOverhead) {
    write_potree2(tree, temporary_directory.get_path());
    const TestHttpServer server(temporary_directory.get_path());
    const RenderResult rendering = run_cairn_render({server.get_url(""), "--budget", "8k"});
    EXPECT_LT(server.count_requests_with_suffix("octree.bin") * 2, rendering.get_count("nodes_drawn"));
    const auto required_bytes = static_cast<double>(21 * rendering.get_count("points_drawn") +
                                                    file_size(temporary_directory / "hierarchy.bin"));
    EXPECT_LT(rendering.get_count("bytes"), 1.2 * required_bytes);
}

TEST_F(RemoteTest, RequestsChildrenBeforeParentCompletes) {
    const Path file = write_ept(tree, temporary_directory.get_path());
    std::atomic<bool> was_child_requested = false;
    const TestHttpServer server(
        temporary_directory.get_path(), [&](const RecordedRequest& request, MockResponse& response) {
            if (request.path.starts_with("/ept-data/3-")) was_child_requested = true;
            if (request.path == "/ept-data/0-0-0-0.bin" && !wait_until([&] { return was_child_requested.load(); }))
                response = {404};
        });
    render_and_verify_corner(server, file);
}

struct UnreliableServerTest : RemoteTest, testing::WithParamInterface<TreeFormat> {};

TEST_P(UnreliableServerTest, MatchesLocalImageWhen20PercentOfRequestsFail) {
    const Path file = GetParam().write(tree, temporary_directory.get_path());
    std::atomic<int> request_count = 0;
    const TestHttpServer server(temporary_directory.get_path(), [&](const RecordedRequest&, MockResponse& response) {
        // Only one request stalls, because a stall timeout takes seconds. The requests that receive each fault vary by
        // format.
        const int request_index = request_count++;
        if (request_index % 5 != 1) return;
        const std::size_t fault_index = static_cast<std::size_t>(request_index / 5) + GetParam().name.size();
        if (fault_index % 4 == 0) response = {503};
        if (fault_index % 4 == 1) response = {429, "", {{"Retry-After", "0"}}};
        if (fault_index % 4 > 1)
            response.fault = fault_index % 4 == 2 ? ConnectionFault::reset : ConnectionFault::truncate;
        if (request_index == 6) response.fault = ConnectionFault::stall;
    });
    render_and_verify_corner(server, file);
}

INSTANTIATE_TEST_SUITE_P(RemoteTest, UnreliableServerTest, testing::ValuesIn(list_tree_formats()));

TEST_F(RemoteTest, DownloadsRawFileDespiteStallResetAndTruncation) {
    write_file(temporary_directory / "a.las", make_las_file(cloud));
    std::atomic<std::size_t> request_count = 0;
    const TestHttpServer server(temporary_directory.get_path(), [&](const RecordedRequest&, MockResponse& response) {
        constexpr std::array faults{ConnectionFault::stall, ConnectionFault::none, ConnectionFault::reset,
                                    ConnectionFault::truncate, ConnectionFault::none};
        response.fault = faults[std::min(request_count++, faults.size() - 1)];
    });
    expect_scan_matches(cloud, run_cairn_scan({server.get_url("a.las")}));
}

TEST_F(RemoteTest, ExportWritesNoOutputWhenServerIsUnavailable) {
    write_ept(tree, temporary_directory.get_path());
    std::atomic<int> node_request_count = 0;
    const TestHttpServer server(temporary_directory.get_path(),
                                [&](const RecordedRequest& request, MockResponse& response) {
                                    if (request.path.ends_with(".bin") && ++node_request_count > 10) response = {503};
                                });
    const ProcessResult result =
        run_cairn({"export", server.get_url("ept.json"), "-o", temporary_directory / "out.las"},
                  {short_backoff_environment_entry});
    EXPECT_EQ(result.exit_code, 1);
    EXPECT_THAT(result.stderr_text, AllOf(HasSubstr("ept-data"), HasSubstr("HTTP 503")));
    EXPECT_FALSE(exists(temporary_directory / "out.las"));
    EXPECT_LT(node_request_count, tree.nodes.size());
    const Path local_path = write_file(temporary_directory / "a.las", make_las_file(cloud));
    const std::string closed_port_url = TestHttpServer(temporary_directory.get_path()).get_url("b.las");
    EXPECT_EQ(run_cairn({"export", local_path, closed_port_url, "-o", temporary_directory / "out.las"}).exit_code, 1);
}

TEST_F(RemoteTest, Http500SkipsOnlyAffectedNode) {
    write_ept(tree, temporary_directory.get_path());
    const TestHttpServer server(temporary_directory.get_path(),
                                [&](const RecordedRequest& request, MockResponse& response) {
                                    if (request.path.ends_with("1-0-0-0.bin")) response = {500};
                                });
    const ProcessResult result = run_cairn_scan({server.get_url("ept.json")}, {short_backoff_environment_entry});
    EXPECT_EQ(result.exit_code, 3);
    EXPECT_EQ(result.parse_json()["points"], tree.point_count - tree.nodes.at("r0").size());
}

TEST_F(RemoteTest, HonorsHttpProxyAndNoProxyVariables) {
    write_ept(tree, temporary_directory.get_path());
    const TestHttpServer server(temporary_directory.get_path());
    const TestHttpServer proxy(
        temporary_directory / "empty", [&](const RecordedRequest& request, MockResponse& response) {
            if (request.target.starts_with(server.get_url("")))
                response = {200, read_file(temporary_directory / request.target.substr(server.get_url("").size()))};
        });
    const Arguments command{"info", "--scan", "--json", server.get_url("ept.json")};
    expect_scan_matches(cloud, run_cairn(command, {"http_proxy=" + proxy.get_url("")}));
    EXPECT_TRUE(server.get_requests().empty());
    const std::size_t proxied_request_count = proxy.get_requests().size();
    expect_scan_matches(cloud, run_cairn(command, {"http_proxy=" + proxy.get_url(""), "no_proxy=127.0.0.1"}));
    EXPECT_EQ(proxy.get_requests().size(), proxied_request_count);
}

TEST_F(RemoteTest, FollowsOnlyHttpAndHttpsRedirects) {
    const Path file = write_ept(tree, temporary_directory.get_path());
    const TestHttpServer second_server(temporary_directory.get_path());
    for (const std::string& redirect_url :
         {"file://" + file.string(), "ftp" + second_server.get_url("ept.json").substr(4)}) {
        const TestHttpServer server(temporary_directory.get_path(),
                                    [&](const RecordedRequest&, MockResponse& response) {
                                        response = {302, "", {{"Location", redirect_url}}};
                                    });
        EXPECT_THAT(run_cairn_scan({server.get_url("ept.json")}).stderr_text,
                    HasSubstr(fmt::format("unsupported URL scheme \"{}\" (expected http or https)",
                                          redirect_url.substr(0, redirect_url.find(':')))));
    }
    EXPECT_TRUE(second_server.get_requests().empty());
}

TEST_F(RemoteTest, CoordinateSystemCannotReferenceLocalFile) {
    const Path file = write_potree1(tree, temporary_directory.get_path());
    const Path local_file = write_file(temporary_directory / "secret", "<a> +proj=utm +zone=3 +units=ft <>");
    const TestHttpServer server(temporary_directory.get_path());
    nlohmann::json json = nlohmann::json::parse(read_file(file));
    json["projection"] = "+init=" + local_file.string() + ":a";
    write_file(file, json.dump());
    EXPECT_EQ(run_cairn_scan({server.get_url("cloud.js")}).parse_json()["horizontal_unit"], "unknown");
}

TEST_F(RemoteTest, LimitsRetriesAndHonorsRetryAfter) {
    std::vector<std::chrono::steady_clock::time_point> request_times;
    const TestHttpServer server(temporary_directory.get_path(),
                                [&](const RecordedRequest& request, MockResponse& response) {
                                    response = {request.path == "/a.laz" ? 503 : 404};
                                    if (response.status == 404) return;
                                    if (request_times.empty()) response.headers["Retry-After"] = "1";
                                    request_times.push_back(std::chrono::steady_clock::now());
                                });
    EXPECT_THAT(run_cairn_scan({server.get_url("a.laz")}, {short_backoff_environment_entry}).stderr_text,
                HasSubstr("HTTP 503"));
    ASSERT_EQ(server.count_requests_with_suffix("a.laz"), 7);
    EXPECT_GE(request_times[1] - request_times[0], std::chrono::seconds(1));
}

TEST_F(RemoteTest, BackoffDoublesWithEachRetry) {
    write_file(temporary_directory / "a.las", make_las_file(cloud));
    std::mutex mutex;
    std::vector<std::chrono::steady_clock::time_point> request_times;
    const TestHttpServer server(temporary_directory.get_path(), [&](const RecordedRequest&, MockResponse& response) {
        const std::scoped_lock lock(mutex);
        request_times.push_back(std::chrono::steady_clock::now());
        if (request_times.size() <= 3) response = {503};
    });
    expect_scan_matches(cloud, run_cairn_scan({server.get_url("a.las")}));
    const std::scoped_lock lock(mutex);
    ASSERT_GT(request_times.size(), 3);
    for (std::size_t retry_index = 0; retry_index < 3; ++retry_index) {
        EXPECT_GE(request_times[retry_index + 1] - request_times[retry_index],
                  std::chrono::milliseconds(50 << retry_index));
    }
}

TEST_F(RemoteTest, FetchesEachFileOnceWhenServerIgnoresRange) {
    const Path file = write_potree2(tree, temporary_directory.get_path());
    const TestHttpServer server(temporary_directory.get_path(),
                                [&](const RecordedRequest& request, MockResponse& response) {
                                    response = {200, read_file(temporary_directory / request.path.substr(1))};
                                });
    render_and_verify_corner(server, file);
    EXPECT_EQ(server.get_requests().size(), 3);
}

TEST_F(RemoteTest, AcceptsGzipEncodedMetadata) {
    const Path file = write_ept(tree, temporary_directory.get_path());
    const TestHttpServer server(temporary_directory.get_path(),
                                [](const RecordedRequest& request, MockResponse& response) {
                                    if (request.path.ends_with(".json"))
                                        response = {200, compress_gzip(response.body), {{"Content-Encoding", "gzip"}}};
                                });
    render_and_verify_corner(server, file);
}

TEST_F(RemoteTest, RejectsMismatchedRangeResponse) {
    const auto expect_response_rejected = [&](const char* expected_message,
                                              const std::function<void(MockResponse&)>& response_hook) {
        const ProcessResult result = render_with_octree_hook(response_hook).process_result;
        EXPECT_EQ(result.exit_code, 1);
        EXPECT_THAT(result.stderr_text, AllOf(HasSubstr("octree.bin"), HasSubstr(expected_message)));
    };
    expect_response_rejected("compressed a byte range (Content-Encoding: gzip)", [](MockResponse& response) {
        response.body = compress_gzip(response.body);
        response.headers["Content-Encoding"] = "gzip";
    });
    expect_response_rejected("truncated HTTP response: the server sent 4032 of 4053 bytes",
                             [](MockResponse& response) { response.body.resize(response.body.size() - 21); });
    expect_response_rejected("Content-Range is bytes 10-4052/420000 (expected bytes 0-4052)",
                             [](MockResponse& response) { response.headers["Content-Range"].insert(6, "1"); });
}

TEST_F(RemoteTest, DetectsEtagChangeDuringStreaming) {
    std::atomic<int> response_count = 0;
    const ProcessResult result = render_with_octree_hook([&](MockResponse& response) {
                                     response.headers["ETag"] = response_count++ == 0 ? "old" : "new";
                                 }).process_result;
    EXPECT_EQ(result.exit_code, 3);
    EXPECT_THAT(result.stderr_text, HasSubstr("changed on the server"));
}

TEST_F(RemoteTest, ForwardsQueryToSiblingUrlsAndRedactsItInErrors) {
    write_ept(tree, temporary_directory.get_path());
    const TestHttpServer server(temporary_directory.get_path(),
                                [](const RecordedRequest& request, MockResponse& response) {
                                    if (!request.target.ends_with("?sig=a%2Bb&t=1")) response = {403};
                                });
    expect_scan_matches(cloud, run_cairn_scan({server.get_url("ept.json?sig=a%2Bb&t=1")}));
    EXPECT_THAT(run_cairn_scan({server.get_url("ept.json?sig=stale")}).stderr_text,
                AllOf(HasSubstr("HTTP 403"), HasSubstr("ept.json"), Not(HasSubstr("stale"))));
}

TEST_F(RemoteTest, DoesNotSendCredentialsCrossOrigin) {
    const Path file = write_potree1(tree, temporary_directory.get_path());
    const TestHttpServer second_server(temporary_directory.get_path());
    nlohmann::json json = nlohmann::json::parse(read_file(file));
    json["octreeDir"] = second_server.get_url("data");
    write_file(temporary_directory / "cross_origin.js", json.dump());
    const TestHttpServer first_server(
        temporary_directory.get_path(), [&](const RecordedRequest& request, MockResponse& response) {
            if (!request.path.ends_with(".js"))
                response = {302, "", {{"Location", second_server.get_url(request.path.substr(1))}}};
            if (!request.headers.contains("X-Key")) response = {401};
        });

    for (const char* name : {"cloud.js?sig=1", "cross_origin.js?sig=1"})
        expect_scan_matches(cloud, run_cairn_scan({first_server.get_url(name), "--header", "X-Key: 1"}));
    for (const RecordedRequest& request : second_server.get_requests()) {
        EXPECT_FALSE(request.headers.contains("X-Key"));
        EXPECT_THAT(request.target, Not(HasSubstr("sig")));
    }
}

TEST_F(RemoteTest, MetadataCannotReferenceLocalFile) {
    const Path file = write_potree1(tree, temporary_directory.get_path());
    const TestHttpServer server(temporary_directory.get_path());
    nlohmann::json json = nlohmann::json::parse(read_file(file));
    for (const std::string prefix : {"", "file://"}) {
        json["octreeDir"] = prefix + (temporary_directory / "data").string();
        write_file(file, json.dump());
        EXPECT_EQ(run_cairn_scan({server.get_url("cloud.js")}).exit_code, 1);
    }
}

}  // namespace
}  // namespace cairn::test
