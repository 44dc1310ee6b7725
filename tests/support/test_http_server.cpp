#include "support/test_http_server.h"

#include <fmt/core.h>
#include <httplib.h>
#include <poll.h>

#include <utility>

namespace cairn::test {
namespace {

MockResponse make_file_response(const Path& file_path, const httplib::Ranges& ranges, const std::string& client_etag) {
    if (!std::filesystem::is_regular_file(file_path)) return {404};
    const auto file_size = static_cast<ssize_t>(std::filesystem::file_size(file_path));
    const std::string etag =
        fmt::format("\"{}-{}\"", file_size, std::filesystem::last_write_time(file_path).time_since_epoch().count());
    MockResponse response{etag == client_etag ? 304 : 200, "", {{"ETag", etag}}};
    if (etag == client_etag) return response;
    if (ranges.empty()) {
        response.body = read_file(file_path);
        return response;
    }
    const ssize_t first_byte = ranges.front().first;
    const ssize_t last_byte = std::min(ranges.front().second, file_size - 1);
    if (first_byte > last_byte) return {416};
    response.status = 206;
    response.body.resize(static_cast<std::size_t>(last_byte + 1 - first_byte));
    std::ifstream(file_path, std::ios::binary).seekg(first_byte).read(response.body.data(), last_byte + 1 - first_byte);
    response.headers["Content-Range"] = fmt::format("bytes {}-{}/{}", first_byte, last_byte, file_size);
    return response;
}

/// cpp-httplib does not expose its sockets, so search this process's file descriptors for `client_port`.
int find_client_socket(int client_port) {
    for (int socket = 0; socket < 1024; ++socket) {
        sockaddr_in peer_address{};
        socklen_t address_size = sizeof peer_address;
        if (getpeername(socket, reinterpret_cast<sockaddr*>(&peer_address), &address_size) == 0 &&
            peer_address.sin_family == AF_INET && ntohs(peer_address.sin_port) == client_port)
            return socket;
    }
    return -1;
}

void inject_fault(ConnectionFault fault, int client_port) {
    const sockaddr unspecified_address{AF_UNSPEC, {}};
    pollfd poll_descriptor{find_client_socket(client_port), POLLRDHUP, 0};
    if (fault == ConnectionFault::reset)
        std::ignore = connect(poll_descriptor.fd, &unspecified_address, sizeof unspecified_address);
    if (fault == ConnectionFault::stall) poll(&poll_descriptor, 1, 60'000);
}

}  // namespace

struct TestHttpServer::State {
    httplib::Server server;
    int port = 0;
    std::mutex mutex;
    std::vector<RecordedRequest> requests;
    std::jthread thread;
};

TestHttpServer::TestHttpServer(Path root_directory, ResponseHook response_hook) : state_(std::make_unique<State>()) {
    httplib::Server& server = state_->server;
    server.new_task_queue = [] { return new httplib::ThreadPool(64); };
    server.set_keep_alive_max_count(100'000).set_tcp_nodelay(true);
    server.Get(".*", [this, root_directory = std::move(root_directory), response_hook = std::move(response_hook)](
                         const httplib::Request& http_request, httplib::Response& http_response) {
        // NOLINTNEXTLINE(*-const-cast): otherwise cpp-httplib would apply the range to the body again.
        const httplib::Ranges ranges = std::exchange(const_cast<httplib::Request&>(http_request).ranges, {});
        RecordedRequest request{http_request.path,
                                http_request.target,
                                {http_request.headers.begin(), http_request.headers.end()},
                                http_request.remote_port};
        MockResponse response = make_file_response(root_directory / http_request.path.substr(1), ranges,
                                                   http_request.get_header_value("If-None-Match"));
        if (response_hook) response_hook(request, response);
        request.bytes_sent = response.body.size();
        http_response.status = response.status;
        http_response.headers.insert(response.headers.begin(), response.headers.end());
        if (response.fault != ConnectionFault::none) {
            http_response.set_content_provider(
                response.body.size(), "application/octet-stream",
                [first_half = response.body.substr(0, response.body.size() / 2), fault = response.fault,
                 port = http_request.remote_port](std::size_t, std::size_t, httplib::DataSink& sink) {
                    sink.write(first_half.data(), first_half.size());
                    inject_fault(fault, port);
                    return false;
                });
        } else {
            http_response.set_content(response.body, "application/octet-stream");
        }
        const std::scoped_lock lock(state_->mutex);
        state_->requests.push_back(std::move(request));
    });
    // cpp-httplib's default backlog of 5 would delay a burst of connections until SYN retransmission.
    int listen_socket = -1;
    server.set_socket_options([&listen_socket](int socket) { listen_socket = socket; });
    state_->port = server.bind_to_any_port("127.0.0.1");
    listen(listen_socket, 256);
    state_->thread = std::jthread([&server] { server.listen_after_bind(); });
    while (!server.is_running()) std::this_thread::yield();
}

TestHttpServer::~TestHttpServer() {
    state_->server.stop();
    state_->thread.join();
}

std::string TestHttpServer::get_url(const std::string& path) const {
    return fmt::format("http://127.0.0.1:{}/{}", state_->port, path);
}

std::vector<RecordedRequest> TestHttpServer::get_requests() const {
    const std::scoped_lock lock(state_->mutex);
    return state_->requests;
}

std::size_t TestHttpServer::count_requests_with_suffix(std::string_view suffix) const {
    return static_cast<std::size_t>(
        std::ranges::count_if(get_requests(), [&](const auto& request) { return request.path.ends_with(suffix); }));
}

}  // namespace cairn::test
