#pragma once

#include "octree/core/bytes.h"
#include "octree/core/request_handle.h"
#include "octree/core/task_queue.h"

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>

namespace cairn {

/// Returns the requested bytes, or throws. May block on disk I/O, so it is called on a worker thread.
using DeferredRead = std::function<Bytes()>;

/// Receives a `DeferredRead` on any thread. Must return quickly.
using FetchCallback = std::function<void(DeferredRead)>;

/// A source of bytes that are fetched asynchronously. Thread-safe.
class Resource {
public:
    virtual ~Resource() = default;

    /// Returns a name for messages, without credentials.
    virtual std::string get_name() const = 0;

    /// Never blocks. Without `range`, fetches the entire resource; a `range` past the end is truncated. Calls
    /// `on_fetched` exactly once, or at most once if `request_handle` is cancelled.
    virtual void fetch(std::optional<ByteRange> range, RequestHandlePtr request_handle,
                       FetchCallback on_fetched) const = 0;
};

struct DataLocation {
    std::shared_ptr<const Resource> resource;  ///< Null for data that is computed rather than fetched.
    std::optional<ByteRange> range{};
};

/// Starts a fetch immediately. Calling the result blocks until the bytes are available, and throws if `stop_token` is
/// triggered first. Destroying the result cancels the fetch.
DeferredRead start_read(const Resource& resource, std::optional<ByteRange> range, const std::stop_token& stop_token);

/// Returns a read that throws if `deferred_read` yields fewer bytes than `range` requests.
DeferredRead with_length_check(DeferredRead deferred_read, std::optional<ByteRange> range);

/// Fetches `location` without blocking, then pushes a task that calls `task` to `task_queue`. The `DeferredRead` throws
/// on a short read. `task` must not throw.
void fetch_and_enqueue(const DataLocation& location, const RequestHandlePtr& request_handle,
                       const std::shared_ptr<TaskQueue>& task_queue, std::function<void(const DeferredRead&)> task);

}  // namespace cairn
