#include "loaders/io/http/http_client.h"

#include "loaders/io/http/cached_remote_input.h"
#include "loaders/io/http/request_scheduler.h"
#include "octree/core/concurrent_queue.h"

#include <thread>

namespace cairn {
namespace {

/// Maximum latency for detecting a cancellation or the end of a backoff.
constexpr int busy_poll_ms = 20;
constexpr int idle_poll_ms = 3'600'000;

/// The requests of a frame arrive one at a time. This delay lets adjacent ranges be coalesced.
constexpr std::chrono::microseconds batching_delay{500};

class HttpFile final : public File {
public:
    HttpFile(std::shared_ptr<RemoteFile> remote_file, HttpClient& client, const RemoteCache* cache)
        : remote_file_(std::move(remote_file)), client_(&client), cache_(cache) {}

    std::string get_name() const override { return remote_file_->url.get_redacted_url(); }
    std::string get_path() const override { return remote_file_->url.get_path(); }

    FilePtr resolve_sibling(std::string_view relative_path) const override {
        return client_->get_file(remote_file_->url.resolve_sibling(relative_path));
    }

    InputPtr open(const std::stop_token& stop_token) const override {
        // A server that ignores Range may omit the size. A request past any possible end waits for the complete
        // response.
        if (!get_version().size) start_read(*this, ByteRange{std::uint64_t{1} << 62U, 1}, stop_token)();
        const auto [validator, size, is_cacheable] = get_version();
        if (!size) {
            throw_error(DiagnosticCode::unsupported,
                        "the server reports no file size in Content-Range or Content-Length");
        }
        const std::string identity =
            fmt::format("{} {:x}\n{} {}", get_name(), remote_file_->url.compute_fingerprint(), *size, validator);
        // The index of a raw file is cached, so its bytes bypass the remote cache.
        return make_cached_remote_input(std::make_shared<HttpFile>(remote_file_, *client_, nullptr), *size,
                                        validator.empty() ? "" : identity, open_spool_file(*size), stop_token);
    }

    void fetch(std::optional<ByteRange> range, RequestHandlePtr request_handle, FetchCallback callback) const override {
        if (range && (range->size == 0 || range->end() < range->offset)) {
            callback([] { return Bytes{}; });  // HTTP cannot express an empty or overflowing range.
        } else {
            client_->submit({remote_file_, range, std::move(request_handle), std::move(callback), cache_});
        }
    }

private:
    RemoteFile::Version get_version() const {
        const std::scoped_lock lock(remote_file_->mutex);
        return remote_file_->version;
    }

    /// Returns the spool file of the transfer if the server ignores Range, so that no byte is stored twice.
    std::shared_ptr<SpoolFile> open_spool_file(std::uint64_t file_size) const {
        const std::scoped_lock lock(remote_file_->mutex);
        if (remote_file_->spool_file) return remote_file_->spool_file;
        return std::make_shared<SpoolFile>(file_size, client_->get_options().spool_directory);
    }

    std::shared_ptr<RemoteFile> remote_file_;
    HttpClient* client_;
    const RemoteCache* cache_;
};

}  // namespace

struct HttpClient::EventLoop {
    std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi{curl_multi_init(), curl_multi_cleanup};
    ConcurrentQueue<HttpRequest> request_queue;
    std::jthread thread;

    void run(const std::stop_token& stop_token, const HttpOptions& options, IoStats& io_stats) {
        const std::stop_callback wakeup_on_stop(stop_token, [&] { curl_multi_wakeup(multi.get()); });
        RequestScheduler scheduler(multi.get(), options, io_stats);
        while (!stop_token.stop_requested()) {
            for (std::vector<HttpRequest> batch = request_queue.pop_all(); !batch.empty();
                 batch = request_queue.pop_all()) {
                scheduler.add_requests(std::move(batch));
                std::this_thread::sleep_for(batching_delay);
            }
            scheduler.poll();
            curl_multi_poll(multi.get(), nullptr, 0, scheduler.is_idle() ? idle_poll_ms : busy_poll_ms, nullptr);
        }
    }
};

HttpClient::HttpClient(HttpOptions options, IoStats& io_stats) : options_(std::move(options)), io_stats_(&io_stats) {}

HttpClient::~HttpClient() = default;

FilePtr HttpClient::get_file(const Url& url) {
    return std::make_shared<HttpFile>(std::make_shared<RemoteFile>(url), *this,
                                      options_.cache.is_enabled() ? &options_.cache : nullptr);
}

void HttpClient::submit(HttpRequest request) {
    std::call_once(start_once_, [&] {
        curl_global_init(CURL_GLOBAL_DEFAULT);
        loop_ = std::make_unique<EventLoop>();
        loop_->thread = std::jthread([this, loop = loop_.get()](const std::stop_token& stop_token) {
            loop->run(stop_token, options_, *io_stats_);
        });
    });
    if (loop_->request_queue.push(std::move(request))) curl_multi_wakeup(loop_->multi.get());
}

}  // namespace cairn
