#pragma once

#include <atomic>
#include <memory>

namespace cairn {

/// Shared request state. The caller may update `priority` or set `cancelled` while the request is queued. Thread-safe.
struct RequestHandle {
    std::atomic<float> priority{0};  ///< Higher values are served first.
    std::atomic<bool> cancelled{false};
    bool is_retried_by_caller = false;  ///< The caller retries if the server is unavailable. Set before the first use.
};

using RequestHandlePtr = std::shared_ptr<RequestHandle>;

}  // namespace cairn
