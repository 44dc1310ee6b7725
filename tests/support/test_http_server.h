#pragma once

#include "support/temporary_directory.h"

#include <functional>
#include <map>
#include <memory>
#include <vector>

namespace cairn::test {

struct RecordedRequest {
    std::string path;
    std::string target;  ///< The raw request target, including the query string.
    std::multimap<std::string, std::string> headers;
    int client_port = 0;
    std::size_t bytes_sent = 0;

    bool has_range_header() const { return headers.contains("Range"); }
};

/// The fault injected into the connection after half of the response body is sent.
enum class ConnectionFault : std::uint8_t { none, truncate, reset, stall };

struct MockResponse {
    int status = 200;
    std::string body{};
    std::map<std::string, std::string> headers{};
    ConnectionFault fault = ConnectionFault::none;
};

/// Serves a directory on loopback, with range and ETag support, and records all requests.
class TestHttpServer {
public:
    /// May modify or delay the default response. Called concurrently from multiple threads.
    using ResponseHook = std::function<void(const RecordedRequest&, MockResponse&)>;

    explicit TestHttpServer(Path root_directory, ResponseHook response_hook = nullptr);
    ~TestHttpServer();

    std::string get_url(const std::string& path) const;
    std::vector<RecordedRequest> get_requests() const;
    std::size_t count_requests_with_suffix(std::string_view suffix) const;

private:
    struct State;

    std::unique_ptr<State> state_;
};

}  // namespace cairn::test
