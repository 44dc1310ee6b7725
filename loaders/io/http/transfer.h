#pragma once

#include "loaders/io/file/file.h"
#include "loaders/io/http/http_options.h"
#include "loaders/io/http/http_request.h"
#include "octree/core/stopwatch.h"

#include <curl/curl.h>

#include <array>
#include <exception>

namespace cairn {

/// One GET that serves one or more requests for the same file. Validates the response against the requested range and
/// file version.
class Transfer {
public:
    enum class TransferResult : std::uint8_t {
        completed,        ///< All requests are completed.
        redirected,       ///< The handle has been restarted with the redirect URL.
        superseded,       ///< The requests must be served from the spool file.
        unreachable,      ///< No connection could be established.
        transient_error,  ///< Retryable.
        server_error,     ///< Retryable, but the server responded, and the error may be specific to this file.
        permanent_error,
    };

    /// Adds the curl handle to `multi`; the destructor removes it.
    Transfer(std::vector<HttpRequest> initial_requests, CURLM* multi, const HttpOptions& options, IoStats& io_stats);
    Transfer(const Transfer&) = delete;
    Transfer& operator=(const Transfer&) = delete;
    ~Transfer();

    CURL* get_handle() const { return handle_.get(); }
    const std::shared_ptr<RemoteFile>& get_file() const { return file_; }
    bool is_ranged() const { return range_.has_value(); }

    /// Returns true if the server ignored Range and the entire file is being written to the spool file.
    bool is_spooling() const { return is_spooling_; }

    /// Returns true if no caller needs the remainder of the response.
    bool is_abandoned() const;

    /// Returns the time since the request was sent or data was last received.
    double get_idle_ms() const;
    bool is_receiving() const { return has_processed_headers_; }
    bool is_multiplexed() const;

    /// A `result` of `CURLE_AGAIN` indicates a stall timeout.
    TransferResult finish(CURLcode result);

    /// Valid after `finish` has returned a failure.
    const std::exception_ptr& get_error() const { return error_; }
    std::chrono::seconds get_retry_after() const;

    std::vector<HttpRequest> requests;

private:
    void start(const Url& url);
    std::size_t receive(std::span<const char> data) noexcept;
    void process_headers();
    void check_range();
    RemoteFile::Version parse_version(std::optional<std::uint64_t> size) const;
    void check_version(const RemoteFile::Version& response_version);
    void begin_spool(curl_off_t content_length);
    void complete_requests();
    bool has_connected() const;
    TransferResult classify_response(CURLcode result);

    long get_status() const;
    std::string get_header(const char* name) const;

    CURLM* multi_;
    const HttpOptions* options_;
    IoStats* io_stats_;
    std::shared_ptr<RemoteFile> file_;
    std::optional<ByteRange> range_;
    std::optional<RemoteCache::Entry> cached_entry_;
    std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers_{nullptr, curl_slist_free_all};
    std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle_{curl_easy_init(), curl_easy_cleanup};
    std::array<char, CURL_ERROR_SIZE> curl_error_buffer_{};
    std::string body_;
    std::uint64_t max_body_bytes_;
    std::uint64_t spooled_bytes_ = 0;
    Stopwatch idle_timer_;
    int redirect_count_ = 0;
    bool has_processed_headers_ = false;
    bool is_spooling_ = false;
    bool is_superseded_ = false;
    std::exception_ptr error_;
};

}  // namespace cairn
