#include "octree/core/task_queue.h"

#include <algorithm>

namespace cairn {

void TaskQueue::push(RequestHandlePtr request_handle, std::function<void()> task) {
    const std::scoped_lock lock(mutex_);
    entries_.push_back({std::move(request_handle), std::move(task)});
    not_empty_.notify_one();
}

std::function<void()> TaskQueue::pop(const std::stop_token& stop_token) {
    std::unique_lock lock(mutex_);
    not_empty_.wait(lock, stop_token, [&] {
        std::erase_if(entries_, [](const Entry& entry) { return entry.request_handle->cancelled.load(); });
        return !entries_.empty();
    });
    if (stop_token.stop_requested()) return nullptr;

    // A linear search, because priorities change while tasks are queued.
    const auto next_entry = std::ranges::max_element(
        entries_, {}, [](const Entry& entry) { return entry.request_handle->priority.load(); });
    std::function<void()> task = std::move(next_entry->task);
    entries_.erase(next_entry);
    return task;
}

}  // namespace cairn
