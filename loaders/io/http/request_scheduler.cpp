#include "loaders/io/http/request_scheduler.h"

#include "octree/core/backoff.h"

#include <algorithm>

namespace cairn {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int max_failure_count = 7;
constexpr ExponentialBackoff retry_backoff{.initial_ms = 50, .max_ms = 15'000};
constexpr std::chrono::seconds max_retry_after{20};

/// The stall timeout doubles with each attempt, to tolerate slow servers.
constexpr ExponentialBackoff stall_timeout{.initial_ms = 4000, .max_ms = 20'000};

constexpr int min_connections_per_server = 8;
constexpr int max_connections_per_server = 32;

/// HTTP/2 servers accept at least this many concurrent streams per connection.
constexpr int max_streams_per_server = 100;

/// Completes `request` and returns true if the spool file contains its range.
bool serve_from_spool(const HttpRequest& request) {
    const RemoteFile& file = *request.file;
    if (!file.spool_file) return false;
    if (!file.is_spool_complete && (!request.range || !file.spool_file->contains(*request.range))) return false;
    request.complete([spool = file.spool_file, range = request.range] { return spool->get_file().read(range); },
                     file.version);
    return true;
}

/// Completes `request` and returns true if the ETag of its `cached_entry` matches the current version of the file.
bool serve_from_cache(HttpRequest& request) {
    const std::string& validator = request.file->version.validator;
    if (!request.cached_entry || validator.empty()) return false;
    const RemoteCache::Entry entry = *std::exchange(request.cached_entry, std::nullopt);
    if (entry.etag == validator) request.callback([bytes = entry.bytes] { return bytes; });
    return entry.etag == validator;
}

std::string get_error_message(const std::exception_ptr& error) {
    try {
        std::rethrow_exception(error);
    } catch (const std::exception& exception) {
        return to_diagnostic(exception).to_string();
    }
}

Diagnostic make_outage_diagnostic(const HttpRequest& request, const std::string& error_message) {
    return {DiagnosticCode::server_unavailable, error_message, request.file->url.get_redacted_url()};
}

void fail_request(const HttpRequest& request, const std::string& error_message) {
    request.complete_with_error(make_exception(make_outage_diagnostic(request, error_message)));
}

}  // namespace

RequestScheduler::RequestScheduler(CURLM* multi, const HttpOptions& options, IoStats& io_stats)
    : multi_(multi), options_(&options), io_stats_(&io_stats) {
    curl_multi_setopt(multi, CURLMOPT_MAX_HOST_CONNECTIONS, long{max_connections_per_server});
    curl_multi_setopt(multi, CURLMOPT_MAXCONNECTS, long{max_connections_per_server} * 4);
}

void RequestScheduler::add_requests(std::vector<HttpRequest> requests) {
    for (HttpRequest& request : requests) {
        if (request.cache != nullptr && !request.request_handle->cancelled)
            request.cached_entry = request.cache->find(request.get_cache_key());
        pending_requests_.push_back(std::move(request));
    }
}

void RequestScheduler::poll() {
    int count = 0;
    curl_multi_perform(multi_, &count);
    while (const CURLMsg* message = curl_multi_info_read(multi_, &count)) {
        complete_transfer(std::ranges::find(transfers_, message->easy_handle, &Transfer::get_handle),
                          message->data.result);
    }
    abort_stalled_transfers();
    serve_local_requests();
    for (auto next = transfers_.begin(); next != transfers_.end();) {
        const auto transfer = next++;
        if (transfer->is_abandoned()) remove_transfer(transfer);
    }
    start_transfers();
    report_outage();
}

void RequestScheduler::complete_transfer(std::list<Transfer>::iterator transfer, CURLcode result) {
    ServerState& server = servers_[transfer->get_file()->url.get_origin()];
    switch (transfer->finish(result)) {
        case Transfer::TransferResult::redirected: return;
        case Transfer::TransferResult::completed:
            server.has_responded = true;
            server.last_success_timer = {};
            server.supports_ranges = server.supports_ranges || transfer->is_ranged();
            server.max_active_count =
                std::min(server.max_active_count + 3,
                         transfer->is_multiplexed() ? max_streams_per_server : max_connections_per_server);
            break;
        case Transfer::TransferResult::superseded:
            server.has_responded = true;
            std::ranges::move(transfer->requests, std::back_inserter(pending_requests_));
            break;
        case Transfer::TransferResult::unreachable: retry_requests(*transfer, server, server.has_responded); break;
        case Transfer::TransferResult::transient_error: retry_requests(*transfer, server, true); break;
        case Transfer::TransferResult::server_error:
            std::erase_if(transfer->requests, [&](const HttpRequest& request) {
                if (request.failure_count + 1 >= max_failure_count) request.complete_with_error(transfer->get_error());
                return request.failure_count + 1 >= max_failure_count;
            });
            retry_requests(*transfer, server, true);
            break;
        case Transfer::TransferResult::permanent_error:
            for (const HttpRequest& request : transfer->requests) request.complete_with_error(transfer->get_error());
            break;
    }
    remove_transfer(transfer);
}

void RequestScheduler::retry_requests(Transfer& transfer, ServerState& server, bool can_retry) {
    server.last_error = get_error_message(transfer.get_error());
    const Clock::duration retry_after = std::min(transfer.get_retry_after(), max_retry_after);
    // The server may be rate limiting, so all of its requests back off.
    server.max_active_count = std::max(server.max_active_count / 2, min_connections_per_server);
    server.next_attempt_time = Clock::now() + get_retry_delay(0);

    bool is_server_down = false;
    for (HttpRequest& request : transfer.requests) {
        if (request.failure_count++ == 0) request.first_failure_timer = {};
        if (can_retry && (request.failure_count < max_failure_count || should_retry_during_outage(request))) {
            request.next_attempt_time =
                Clock::now() + std::max(retry_after, get_retry_delay(request.failure_count - 1));
            pending_requests_.push_back(std::move(request));
        } else {
            is_server_down =
                can_retry && server.last_success_timer.get_elapsed_ms() > request.first_failure_timer.get_elapsed_ms();
            fail_request(request, server.last_error);
        }
    }
    if (!is_server_down) return;
    // No transfer succeeded during these retries, so fail the server's other pending requests immediately.
    std::erase_if(pending_requests_, [&](const HttpRequest& request) {
        const bool should_fail = request.file->url.get_origin() == transfer.get_file()->url.get_origin() &&
                                 !should_retry_during_outage(request);
        if (should_fail) fail_request(request, server.last_error);
        return should_fail;
    });
}

bool RequestScheduler::should_retry_during_outage(const HttpRequest& request) const {
    return options_->retries_during_outages && !request.request_handle->is_retried_by_caller;
}

Clock::duration RequestScheduler::get_retry_delay(int retry_index) const {
    const double delay_ms = retry_backoff.get_delay_ms(retry_index) * options_->retry_delay_scale;
    return std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double, std::milli>(delay_ms));
}

void RequestScheduler::report_outage() {
    const HttpRequest* overdue_request = nullptr;
    const auto find_overdue_request = [&](const std::vector<HttpRequest>& requests) {
        const auto match = std::ranges::find_if(
            requests, [](const HttpRequest& request) { return request.failure_count >= max_failure_count; });
        if (match != requests.end()) overdue_request = &*match;
    };
    find_overdue_request(pending_requests_);
    for (const Transfer& transfer : transfers_) find_overdue_request(transfer.requests);
    std::optional<Diagnostic> diagnostic;
    if (overdue_request != nullptr) {
        diagnostic =
            make_outage_diagnostic(*overdue_request, servers_[overdue_request->file->url.get_origin()].last_error);
    }
    io_stats_->set_outage_diagnostic(std::move(diagnostic));
}

void RequestScheduler::abort_stalled_transfers() {
    // On a saturated link a transfer can be starved, so it counts as stalled only if all transfers from its server are
    // idle.
    std::map<std::string_view, double> idle_ms_by_origin;
    for (const Transfer& transfer : transfers_) {
        const std::string& origin = transfer.get_file()->url.get_origin();
        const auto server = servers_.find(origin);
        double& idle_ms =
            idle_ms_by_origin.try_emplace(server->first, server->second.last_success_timer.get_elapsed_ms())
                .first->second;
        if (transfer.is_receiving()) idle_ms = std::min(idle_ms, transfer.get_idle_ms());
    }
    for (auto next = transfers_.begin(); next != transfers_.end();) {
        const auto transfer = next++;
        const int failure_count =
            transfer->requests.empty() ? max_failure_count : transfer->requests.front().failure_count;
        const double stall_timeout_ms = stall_timeout.get_delay_ms(failure_count);
        if (std::min(transfer->get_idle_ms(), idle_ms_by_origin[transfer->get_file()->url.get_origin()]) <
            stall_timeout_ms)
            continue;
        for (HttpRequest& request : transfer->requests) request.has_stalled = true;
        complete_transfer(transfer, CURLE_AGAIN);
    }
}

void RequestScheduler::remove_transfer(std::list<Transfer>::iterator transfer) {
    --servers_[transfer->get_file()->url.get_origin()].active_count;
    transfers_.erase(transfer);
}

void RequestScheduler::serve_local_requests() {
    const auto try_resolve = [](HttpRequest& request) {
        return request.request_handle->cancelled || serve_from_cache(request) || serve_from_spool(request);
    };
    std::erase_if(pending_requests_, try_resolve);
    for (Transfer& transfer : transfers_) {
        if (!transfer.is_spooling()) continue;
        // Attach pending requests for the same file to the transfer, so that they succeed or fail with it.
        const auto same_file_requests = std::ranges::partition(
            pending_requests_, [&](auto& request) { return request.file != transfer.get_file(); });
        std::ranges::move(same_file_requests, std::back_inserter(transfer.requests));
        pending_requests_.erase(same_file_requests.begin(), same_file_requests.end());
        std::erase_if(transfer.requests, try_resolve);
    }
}

bool RequestScheduler::can_start(const HttpRequest& request) {
    const ServerState& server = servers_[request.file->url.get_origin()];
    if (server.active_count >= server.max_active_count ||
        std::max(request.next_attempt_time, server.next_attempt_time) > Clock::now())
        return false;
    // One response gives the version of a file, which validates all of its cached entries.
    return (server.supports_ranges && !request.cached_entry) ||
           std::ranges::count(transfers_, request.file, &Transfer::get_file) == 0;
}

void RequestScheduler::start_transfers() {
    while (true) {
        auto best_request = pending_requests_.end();
        for (auto request = pending_requests_.begin(); request != pending_requests_.end(); ++request) {
            if ((best_request == pending_requests_.end() ||
                 request->request_handle->priority > best_request->request_handle->priority) &&
                can_start(*request))
                best_request = request;
        }
        if (best_request == pending_requests_.end()) return;
        HttpRequest first_request = std::move(*best_request);
        pending_requests_.erase(best_request);
        ++servers_[first_request.file->url.get_origin()].active_count;
        transfers_.emplace_back(coalesce_requests(std::move(first_request), pending_requests_), multi_, *options_,
                                *io_stats_);
    }
}

}  // namespace cairn
