#pragma once

#include "loaders/io/http/transfer.h"

#include <list>
#include <map>

namespace cairn {

/// Starts pending requests by priority and applies the retry policy. Used only by the network thread.
class RequestScheduler {
public:
    RequestScheduler(CURLM* multi, const HttpOptions& options, IoStats& io_stats);

    void add_requests(std::vector<HttpRequest> requests);

    /// Performs pending I/O, completes finished transfers and starts new ones. Does not block.
    void poll();

    bool is_idle() const { return pending_requests_.empty() && transfers_.empty(); }

private:
    struct ServerState {
        /// Starts low and grows with each response, so that the first, highest-priority nodes get most of the
        /// bandwidth.
        int max_active_count = 8;
        int active_count = 0;
        std::chrono::steady_clock::time_point next_attempt_time;
        bool has_responded = false;
        /// While false, any range request could download an entire file.
        bool supports_ranges = false;
        Stopwatch last_success_timer;
        std::string last_error;  ///< Message of the last failed transfer.
    };

    void complete_transfer(std::list<Transfer>::iterator transfer, CURLcode result);
    void retry_requests(Transfer& transfer, ServerState& server, bool can_retry);
    bool should_retry_during_outage(const HttpRequest& request) const;
    std::chrono::steady_clock::duration get_retry_delay(int retry_index) const;
    void report_outage();
    void abort_stalled_transfers();
    void remove_transfer(std::list<Transfer>::iterator transfer);
    void serve_local_requests();
    void start_transfers();
    bool can_start(const HttpRequest& request);

    CURLM* multi_;
    const HttpOptions* options_;
    IoStats* io_stats_;
    std::vector<HttpRequest> pending_requests_;
    std::list<Transfer> transfers_;
    std::map<std::string, ServerState> servers_;
};

}  // namespace cairn
