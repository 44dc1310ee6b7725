#include "loaders/io/http/transfer.h"

#include "loaders/io/http/content_range.h"
#include "octree/core/string_utils.h"
#include "octree/platform/environment.h"

#include <algorithm>

namespace cairn {
namespace {

constexpr int max_redirects = 10;
constexpr long connect_timeout_seconds = 15;
/// A transfer below `min_bytes_per_second` for `low_speed_timeout_seconds` counts as stalled.
constexpr long min_bytes_per_second = 64;
constexpr long low_speed_timeout_seconds = 30;

/// An unranged request fetches metadata or one node. The body may be compressed, so Content-Length does not bound it.
constexpr std::uint64_t max_unranged_body_bytes = std::uint64_t{256} << 20U;

constexpr long receive_buffer_bytes = 256L << 10U;

constexpr long status_ok = 200;
constexpr long status_partial_content = 206;
constexpr long status_not_modified = 304;
constexpr long status_range_not_satisfiable = 416;
constexpr long status_internal_server_error = 500;

std::optional<ByteRange> compute_covering_range(const std::vector<HttpRequest>& requests) {
    std::optional<ByteRange> covering_range;
    for (const HttpRequest& request : requests) {
        if (!request.range) return std::nullopt;
        const std::uint64_t begin = std::min(request.range->offset, covering_range.value_or(*request.range).offset);
        covering_range = {begin, std::max(request.range->end(), covering_range.value_or(*request.range).end()) - begin};
    }
    return covering_range;
}

bool is_transient(long status) {
    return status == 408 || status == 429 || status == 502 || status == 503 || status == 504;
}

bool is_transient(CURLcode result) {
    constexpr std::array transient_codes{CURLE_PARTIAL_FILE,       CURLE_GOT_NOTHING, CURLE_SEND_ERROR,
                                         CURLE_RECV_ERROR,         CURLE_HTTP2,       CURLE_HTTP2_STREAM,
                                         CURLE_OPERATION_TIMEDOUT, CURLE_AGAIN};
    return std::ranges::find(transient_codes, result) != transient_codes.end();
}

bool is_connection_failure(CURLcode result) {
    constexpr std::array failure_codes{CURLE_COULDNT_CONNECT, CURLE_COULDNT_RESOLVE_HOST, CURLE_COULDNT_RESOLVE_PROXY,
                                       CURLE_SSL_CONNECT_ERROR, CURLE_OPERATION_TIMEDOUT};
    return std::ranges::find(failure_codes, result) != failure_codes.end();
}

[[noreturn]] void throw_http_error(long status) {
    if (status == 404) throw_error(DiagnosticCode::not_found, "HTTP 404 (not found)");
    if (status == 403) throw_error(DiagnosticCode::not_found, "HTTP 403 (access denied, or no such file)");
    if (status == 401) throw_error(DiagnosticCode::unavailable, "HTTP 401 (the server requires credentials)");
    throw_error(DiagnosticCode::unavailable, "HTTP {}{}", status, status >= 500 ? " (server error)" : "");
}

}  // namespace

Transfer::Transfer(std::vector<HttpRequest> initial_requests, CURLM* multi, const HttpOptions& options,
                   IoStats& io_stats)
    : requests(std::move(initial_requests)),
      multi_(multi),
      options_(&options),
      io_stats_(&io_stats),
      file_(requests.front().file),
      range_(compute_covering_range(requests)),
      cached_entry_(requests.front().cached_entry),
      max_body_bytes_(range_ ? max_payload_bytes : max_unranged_body_bytes) {
    const curl_write_callback on_data = [](char* data, std::size_t, std::size_t size, void* self) {
        return static_cast<Transfer*>(self)->receive({data, size});
    };
    curl_easy_setopt(get_handle(), CURLOPT_WRITEFUNCTION, on_data);
    curl_easy_setopt(get_handle(), CURLOPT_WRITEDATA, this);
    curl_easy_setopt(get_handle(), CURLOPT_ERRORBUFFER, curl_error_buffer_.data());
    curl_easy_setopt(get_handle(), CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(get_handle(), CURLOPT_QUICK_EXIT, 1L);  // Cancellation must not wait for DNS resolution.
    curl_easy_setopt(get_handle(), CURLOPT_USERAGENT, "Cairn/" CAIRN_VERSION);
    curl_easy_setopt(get_handle(), CURLOPT_BUFFERSIZE, receive_buffer_bytes);
    curl_easy_setopt(get_handle(), CURLOPT_CONNECTTIMEOUT, connect_timeout_seconds);
    curl_easy_setopt(get_handle(), CURLOPT_LOW_SPEED_LIMIT, min_bytes_per_second);
    curl_easy_setopt(get_handle(), CURLOPT_LOW_SPEED_TIME, low_speed_timeout_seconds);
    // With HTTP/2, a stalled connection would otherwise be reused.
    curl_easy_setopt(get_handle(), CURLOPT_FRESH_CONNECT, requests.front().has_stalled ? 1L : 0L);
    if (const std::optional<std::string> ca_file_path = get_environment_variable("SSL_CERT_FILE"))
        curl_easy_setopt(get_handle(), CURLOPT_CAINFO, ca_file_path->c_str());
    // Ranges refer to the encoded body, and a slice of a gzip stream cannot be decoded.
    curl_easy_setopt(get_handle(), CURLOPT_ACCEPT_ENCODING, range_ ? "identity" : "");
    if (range_) {
        curl_easy_setopt(get_handle(), CURLOPT_RANGE, fmt::format("{}-{}", range_->offset, range_->end() - 1).c_str());
    }

    start(file_->url);
}

Transfer::~Transfer() {
    curl_multi_remove_handle(multi_, get_handle());
    if (!is_spooling_ || file_->is_spool_complete) return;
    const std::scoped_lock lock(file_->mutex);
    file_->spool_file.reset();
}

// Redirects are followed manually, because curl would forward custom headers to any origin.
void Transfer::start(const Url& url) {
    curl_multi_remove_handle(multi_, get_handle());
    const bool is_trusted_origin = std::ranges::count(options_->header_origins, url.get_origin()) > 0;
    std::vector<std::string> header_lines = is_trusted_origin ? options_->headers : std::vector<std::string>{};
    if (cached_entry_) header_lines.push_back("If-None-Match: " + cached_entry_->etag);
    headers_.reset();
    for (const std::string& line : header_lines) headers_.reset(curl_slist_append(headers_.release(), line.c_str()));
    curl_easy_setopt(get_handle(), CURLOPT_URL, url.get_full_url().c_str());
    curl_easy_setopt(get_handle(), CURLOPT_HTTPHEADER, headers_.get());
    curl_multi_add_handle(multi_, get_handle());
    idle_timer_ = {};
    has_processed_headers_ = false;
    ++io_stats_->request_count;
}

bool Transfer::is_abandoned() const {
    if (is_spooling_) return requests.empty() && file_.use_count() == 1;
    return std::ranges::all_of(requests,
                               [](const HttpRequest& request) { return request.request_handle->cancelled.load(); });
}

bool Transfer::has_connected() const {
    long sent_bytes = 0;
    curl_easy_getinfo(get_handle(), CURLINFO_REQUEST_SIZE, &sent_bytes);
    return sent_bytes > 0;
}

double Transfer::get_idle_ms() const {
    curl_off_t connect_time_us = 0;
    curl_easy_getinfo(get_handle(), CURLINFO_PRETRANSFER_TIME_T, &connect_time_us);
    if (has_processed_headers_) return idle_timer_.get_elapsed_ms();
    return has_connected() ? idle_timer_.get_elapsed_ms() - static_cast<double>(connect_time_us) / 1000 : 0;
}

bool Transfer::is_multiplexed() const {
    long version = 0;
    curl_easy_getinfo(get_handle(), CURLINFO_HTTP_VERSION, &version);
    return version >= CURL_HTTP_VERSION_2_0;
}

std::size_t Transfer::receive(std::span<const char> data) noexcept {
    try {
        io_stats_->byte_count += data.size();
        idle_timer_ = {};
        if (!has_processed_headers_) process_headers();
        if (is_superseded_) return 0;
        if (is_spooling_) {
            file_->spool_file->write(spooled_bytes_, std::as_bytes(data));
            spooled_bytes_ += data.size();
        } else if (body_.size() + data.size() > max_body_bytes_) {
            throw_error(DiagnosticCode::corrupt_data, "invalid HTTP response: the body exceeds the expected {} bytes",
                        max_body_bytes_);
        } else {
            body_.append(data.data(), data.size());
        }
        return data.size();
    } catch (...) {
        error_ = std::current_exception();
        return 0;
    }
}

void Transfer::process_headers() {
    has_processed_headers_ = true;
    body_.clear();
    curl_off_t content_length = -1;
    curl_easy_getinfo(get_handle(), CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &content_length);
    if (range_ && get_status() == status_partial_content) check_range();
    if (range_ && get_status() == status_ok) {
        begin_spool(content_length);
    } else if (content_length > 0) {
        if (static_cast<std::uint64_t>(content_length) > max_body_bytes_) {
            throw_error(DiagnosticCode::limit_exceeded, "HTTP response too large: Content-Length is {} (maximum {})",
                        content_length, max_body_bytes_);
        }
        body_.reserve(static_cast<std::size_t>(content_length));
    }
}

void Transfer::check_range() {
    const std::string encoding = get_header("Content-Encoding");
    if (!encoding.empty() && encoding != "identity") {
        throw_error(
            DiagnosticCode::unsupported,
            "the server compressed a byte range (Content-Encoding: {}); serve the file without Content-Encoding",
            make_excerpt(encoding));
    }
    const std::string content_range = get_header("Content-Range");
    const auto [response_range, size] = parse_content_range(content_range);
    check_version(parse_version(size));
    if (response_range.offset != range_->offset ||
        response_range.end() != std::min(range_->end(), size.value_or(response_range.end()))) {
        throw_error(DiagnosticCode::corrupt_data, "invalid HTTP response: Content-Range is {} (expected bytes {}-{})",
                    content_range, range_->offset, range_->end() - 1);
    }
    if (response_range.size > max_body_bytes_) {
        throw_error(DiagnosticCode::limit_exceeded, "HTTP response too large: the range has {} bytes (maximum {})",
                    response_range.size, max_body_bytes_);
    }
    max_body_bytes_ = response_range.size;
}

RemoteFile::Version Transfer::parse_version(std::optional<std::uint64_t> size) const {
    const std::string etag = get_header("ETag");
    // A weak ETag allows the bytes to differ, so ranges from two responses could be inconsistent.
    const bool has_usable_etag = !etag.empty() && !(range_ && etag.starts_with("W/"));

    // A body that is delimited only by connection close may be truncated.
    const bool has_delimited_body =
        !get_header("Content-Length").empty() || !get_header("Transfer-Encoding").empty() || is_multiplexed();
    const bool is_verifiable = has_usable_etag && has_delimited_body;
    return {etag.empty() ? get_header("Last-Modified") : etag, size,
            is_verifiable && to_lower_case(get_header("Cache-Control")).find("no-store") == std::string::npos};
}

void Transfer::check_version(const RemoteFile::Version& response_version) {
    const std::scoped_lock lock(file_->mutex);
    RemoteFile::Version& known_version = file_->version;
    if ((known_version.size && response_version.size && known_version.size != response_version.size) ||
        (!known_version.validator.empty() && !response_version.validator.empty() &&
         known_version.validator != response_version.validator)) {
        throw_error(DiagnosticCode::corrupt_data, "the file changed on the server while open; open the file again");
    }
    known_version = {response_version.validator.empty() ? known_version.validator : response_version.validator,
                     response_version.size ? response_version.size : known_version.size, response_version.is_cacheable};
}

void Transfer::begin_spool(curl_off_t content_length) {
    is_superseded_ = file_->spool_file != nullptr;
    if (is_superseded_) return;
    const bool has_known_size = content_length >= 0 && get_header("Content-Encoding").empty();
    const auto file_size = has_known_size ? std::optional(static_cast<std::uint64_t>(content_length)) : std::nullopt;
    check_version(parse_version(file_size));
    const std::scoped_lock lock(file_->mutex);
    file_->spool_file = std::make_shared<SpoolFile>(file_size, options_->spool_directory);
    is_spooling_ = true;
}

Transfer::TransferResult Transfer::finish(CURLcode result) {
    if (is_superseded_) return TransferResult::superseded;
    if (error_) return TransferResult::permanent_error;
    try {
        if (!has_processed_headers_ && get_status() != 0) process_headers();
        if (is_superseded_) return TransferResult::superseded;
        return classify_response(result);
    } catch (...) {
        error_ = std::current_exception();
    }
    if (!has_connected() && is_connection_failure(result)) return TransferResult::unreachable;
    if (get_status() == status_internal_server_error) return TransferResult::server_error;
    return is_transient(result) || is_transient(get_status()) ? TransferResult::transient_error
                                                              : TransferResult::permanent_error;
}

Transfer::TransferResult Transfer::classify_response(CURLcode result) {
    if (result == CURLE_COULDNT_CONNECT) {
        long os_errno = 0;
        curl_easy_getinfo(get_handle(), CURLINFO_OS_ERRNO, &os_errno);
        throw_error(DiagnosticCode::unavailable, "{} ({})", curl_error_buffer_.data(),
                    std::generic_category().message(static_cast<int>(os_errno)));
    }
    if (result == CURLE_SSL_CONNECT_ERROR) {
        throw_error(DiagnosticCode::unavailable, "TLS handshake failed; the URL may need http:// ({})",
                    curl_error_buffer_.data());
    }
    if (result == CURLE_AGAIN)
        throw_error(DiagnosticCode::unavailable, "timeout: the server sent no data for {:.0f} s", get_idle_ms() / 1000);
    if (result != CURLE_OK) {
        throw_error(DiagnosticCode::unavailable, "{}",
                    curl_error_buffer_.front() != 0 ? curl_error_buffer_.data() : curl_easy_strerror(result));
    }

    const char* redirect_url = nullptr;
    curl_easy_getinfo(get_handle(), CURLINFO_REDIRECT_URL, &redirect_url);
    if (redirect_url != nullptr) {
        if (++redirect_count_ > max_redirects)
            throw_error(DiagnosticCode::limit_exceeded, "too many HTTP redirects (maximum {})", max_redirects);
        start(Url(redirect_url));
        return TransferResult::redirected;
    }
    if (cached_entry_ && get_status() == status_not_modified) {
        if (range_) check_version({cached_entry_->etag, cached_entry_->file_size, true});
        std::exchange(requests, {}).front().callback([bytes = cached_entry_->bytes] { return bytes; });
        return TransferResult::completed;
    }
    if (range_ && get_status() == status_range_not_satisfiable) {
        body_.clear();
    } else if (range_ && get_status() == status_partial_content) {
        if (body_.size() != max_body_bytes_) {
            throw_error(DiagnosticCode::corrupt_data, "truncated HTTP response: the server sent {} of {} bytes",
                        body_.size(), max_body_bytes_);
        }
    } else if (get_status() != status_ok) {
        throw_http_error(get_status());
    }
    if (is_spooling_) {
        check_version(parse_version(spooled_bytes_));
        file_->is_spool_complete = true;
        return TransferResult::superseded;
    }
    complete_requests();
    return TransferResult::completed;
}

void Transfer::complete_requests() {
    const Bytes body = Bytes::adopt(std::move(body_));
    RemoteFile::Version version = range_ ? file_->version : parse_version(body.size());
    version.is_cacheable = version.is_cacheable && get_status() != status_range_not_satisfiable;
    for (const HttpRequest& request : requests) {
        Bytes request_bytes = body;
        if (range_ && request.range) {
            request_bytes = body.slice_tail(std::min(request.range->offset - range_->offset, body.size()));
            request_bytes = request_bytes.slice(0, std::min(request.range->size, request_bytes.size()));
        }
        request.complete([request_bytes] { return request_bytes; }, version);
    }
    requests.clear();
}

std::chrono::seconds Transfer::get_retry_after() const {
    curl_off_t seconds = 0;
    curl_easy_getinfo(get_handle(), CURLINFO_RETRY_AFTER, &seconds);
    return std::chrono::seconds(seconds);
}

long Transfer::get_status() const {
    long code = 0;
    curl_easy_getinfo(get_handle(), CURLINFO_RESPONSE_CODE, &code);
    return code;
}

std::string Transfer::get_header(const char* name) const {
    curl_header* header = nullptr;
    return curl_easy_header(get_handle(), name, 0, CURLH_HEADER, -1, &header) == CURLHE_OK ? header->value : "";
}

}  // namespace cairn
