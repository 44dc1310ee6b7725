#pragma once

#include "octree/core/request_handle.h"

#include <condition_variable>
#include <functional>
#include <mutex>
#include <stop_token>
#include <vector>

namespace cairn {

/// Short tasks that wait for an `Executor`'s workers. Thread-safe.
class TaskQueue {
public:
    /// `task` must not throw. It is dropped if `request_handle` is cancelled before it starts.
    void push(RequestHandlePtr request_handle, std::function<void()> task);

    /// Blocks until it can return the task with the highest priority. Returns an empty function once `stop_token` is
    /// triggered.
    std::function<void()> pop(const std::stop_token& stop_token);

private:
    struct Entry {
        RequestHandlePtr request_handle;
        std::function<void()> task;
    };

    std::mutex mutex_;
    std::condition_variable_any not_empty_;
    std::vector<Entry> entries_;
};

}  // namespace cairn
