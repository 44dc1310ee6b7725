#pragma once

#include "loaders/io/cache/remote_cache.h"
#include "loaders/io/http/remote_file.h"
#include "octree/core/stopwatch.h"
#include "octree/tree/resource.h"

#include <chrono>
#include <exception>
#include <vector>

namespace cairn {

/// One call of `File::fetch` on a remote file, with its retry state.
struct HttpRequest {
    std::shared_ptr<RemoteFile> file;
    std::optional<ByteRange> range;
    RequestHandlePtr request_handle;
    FetchCallback callback;
    const RemoteCache* cache = nullptr;  ///< nullptr if the response should not be cached.

    /// A cache entry whose ETag has not yet been validated against the server.
    std::optional<RemoteCache::Entry> cached_entry{};

    int failure_count = 0;
    bool has_stalled = false;
    Stopwatch first_failure_timer{};
    std::chrono::steady_clock::time_point next_attempt_time{};

    RemoteCache::Key get_cache_key() const { return {file->url.compute_fingerprint(), range}; }

    /// Passes `deferred_read` to `callback`. If `version` is cacheable, the thread that executes the read also stores
    /// the bytes in `cache`.
    void complete(DeferredRead deferred_read, const RemoteFile::Version& version) const;
    void complete_with_error(const std::exception_ptr& error) const;
};

/// Removes from `pending_requests` and returns the requests that can share a transfer with `first_request`: nearby
/// ranges of the same file, subject to limits on gap bytes and total size. `first_request` is the first element of the
/// result.
std::vector<HttpRequest> coalesce_requests(HttpRequest first_request, std::vector<HttpRequest>& pending_requests);

}  // namespace cairn
