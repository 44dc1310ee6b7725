#pragma once

#include "loaders/io/file/file.h"
#include "loaders/io/http/http_options.h"
#include "loaders/io/http/http_request.h"

#include <mutex>

namespace cairn {

/// Runs all transfers on one thread, which starts with the first request. Must outlive the files that `get_file`
/// returns.
class HttpClient {
public:
    HttpClient(HttpOptions options, IoStats& io_stats);
    ~HttpClient();

    FilePtr get_file(const Url& url);
    const HttpOptions& get_options() const { return options_; }

    /// Thread-safe.
    void submit(HttpRequest request);

private:
    struct EventLoop;

    HttpOptions options_;
    IoStats* io_stats_;
    std::once_flag start_once_;
    std::unique_ptr<EventLoop> loop_;
};

}  // namespace cairn
