#include "loaders/io/file_system.h"
#include "support/process.h"
#include "support/test_http_server.h"

#include <gtest/gtest.h>

#include <array>
#include <latch>
#include <set>

namespace cairn::test {
namespace {

TEST(Url, SiblingPreservesQueryAndPercentEncodesName) {
    const Url url("https://user:secret@example.org/a b/cloud.js?sig=x%2By#part");
    EXPECT_EQ(url.resolve_sibling("dätä/r#.bin").get_full_url(),
              "https://user:secret@example.org/a%20b/d%C3%A4t%C3%A4/r%23.bin?sig=x%2By");
    EXPECT_EQ(url.get_redacted_url(), "https://example.org/a%20b/cloud.js");
    EXPECT_EQ(url.resolve_sibling("//other.example/x").get_origin(), url.get_origin());
    EXPECT_THROW(Url("file:///cloud.js"), Error);
}

TEST(RequestMergingTest, MergesOnlyAdjacentRanges) {
    const auto file = std::make_shared<RemoteFile>(Url("http://example.org/a"));
    const auto second_file = std::make_shared<RemoteFile>(Url("http://example.org/b"));
    const auto make_request = [](const auto& remote_file, std::uint64_t offset) {
        return HttpRequest{remote_file, ByteRange{offset, 1000}, {}, {}};
    };
    std::vector pending_requests{make_request(file, 7010), make_request(file, 20'000), make_request(second_file, 6000),
                                 make_request(file, 6000), make_request(file, 4000)};
    EXPECT_EQ(coalesce_requests(make_request(file, 5000), pending_requests).size(), 4);
    ASSERT_EQ(pending_requests.size(), 2);
    EXPECT_EQ(pending_requests.back().file, second_file);
}

TEST(SpoolFileTest, ContainsOnlyWrittenRanges) {
    SpoolFile spool_file(100, {});
    const std::array<std::byte, 10> bytes{};
    spool_file.write(30, bytes);
    spool_file.write(10, bytes);
    EXPECT_TRUE(spool_file.contains({10, 10}));
    EXPECT_FALSE(spool_file.contains({9, 2}));
    EXPECT_FALSE(spool_file.contains({10, 30}));
    spool_file.write(20, bytes);
    spool_file.write(15, bytes);
    EXPECT_TRUE(spool_file.contains({10, 30}));
    EXPECT_FALSE(spool_file.contains({10, 31}));
}

/// Provides a server that blocks its responses until the test counts down `release_latch`.
struct HttpClientTest : testing::Test {
    TemporaryDirectory temporary_directory;
    std::atomic<int> request_count = 0;
    std::atomic<int> completed_count = 0;
    std::latch release_latch{1};
    TestHttpServer server{temporary_directory.get_path(), [this](const RecordedRequest&, MockResponse& response) {
                              ++request_count;
                              release_latch.wait();
                              response = {200, "data"};
                          }};
    FileSystem file_system;

    RequestHandlePtr start_fetch(int resource_id) {
        auto request_handle = std::make_shared<RequestHandle>();
        file_system.get_file(server.get_url(std::to_string(resource_id)))
            ->fetch({}, request_handle, [this](const DeferredRead&) { ++completed_count; });
        return request_handle;
    }

    /// Starts 8 requests, which reach the initial per-server connection limit.
    std::vector<RequestHandlePtr> saturate_connections() {
        std::vector<RequestHandlePtr> request_handles;
        while (request_handles.size() < 8) request_handles.push_back(start_fetch(-1));
        EXPECT_TRUE(wait_until([&] { return request_count == 8; }));
        return request_handles;
    }
};

TEST_F(HttpClientTest, ReusesAtMost32Connections) {
    for (int resource_id = 0; resource_id < 400; ++resource_id) start_fetch(resource_id);
    release_latch.count_down();
    ASSERT_TRUE(wait_until([&] { return completed_count == 400; }));
    std::set<int> client_ports;
    for (const RecordedRequest& request : server.get_requests()) client_ports.insert(request.client_port);
    EXPECT_LE(client_ports.size(), 32);
    EXPECT_GT(client_ports.size(), 1);
}

TEST_F(HttpClientTest, CancellationStartsHighestPriorityPendingRequest) {
    const std::vector<RequestHandlePtr> active_requests = saturate_connections();
    std::vector<RequestHandlePtr> pending_requests(10);
    for (int resource_id = 0; RequestHandlePtr& request_handle : pending_requests)
        request_handle = start_fetch(resource_id++);
    pending_requests[6]->priority = 1;
    active_requests.front()->cancelled = true;
    EXPECT_TRUE(wait_until([&] { return request_count == 9; }));

    for (const RequestHandlePtr& request_handle : pending_requests) request_handle->cancelled = true;
    release_latch.count_down();
    ASSERT_TRUE(wait_until([&] { return server.get_requests().size() == 9; }));
    EXPECT_EQ(server.count_requests_with_suffix("/6"), 1);
}

}  // namespace
}  // namespace cairn::test
