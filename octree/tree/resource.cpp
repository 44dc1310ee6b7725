#include "octree/tree/resource.h"

#include "octree/core/scope_guard.h"
#include "octree/core/task_context.h"

#include <condition_variable>
#include <limits>
#include <mutex>

namespace cairn {
namespace {

struct FetchState {
    std::mutex mutex;
    std::condition_variable_any ready_condition;
    DeferredRead deferred_read;
};

}  // namespace

DeferredRead start_read(const Resource& resource, std::optional<ByteRange> range, const std::stop_token& stop_token) {
    const auto state = std::make_shared<FetchState>();
    const auto request_handle = std::make_shared<RequestHandle>();
    request_handle->priority = std::numeric_limits<float>::max();
    resource.fetch(range, request_handle, [state](DeferredRead deferred_read) {
        const std::scoped_lock lock(state->mutex);
        state->deferred_read = std::move(deferred_read);
        state->ready_condition.notify_all();
    });
    const auto cancel_guard = std::make_shared<ScopeGuard>([request_handle] { request_handle->cancelled = true; });
    return [state, stop_token, cancel_guard] {
        std::unique_lock lock(state->mutex);
        if (!state->ready_condition.wait(lock, stop_token, [&] { return state->deferred_read != nullptr; }))
            throw_cancelled();
        return state->deferred_read();
    };
}

DeferredRead with_length_check(DeferredRead deferred_read, std::optional<ByteRange> range) {
    if (!range) return deferred_read;
    return [deferred_read = std::move(deferred_read), size = range->size] { return deferred_read().slice(0, size); };
}

void fetch_and_enqueue(const DataLocation& location, const RequestHandlePtr& request_handle,
                       const std::shared_ptr<TaskQueue>& task_queue, std::function<void(const DeferredRead&)> task) {
    FetchCallback enqueue = [task_queue, request_handle, range = location.range,
                             task = std::move(task)](DeferredRead deferred_read) {
        task_queue->push(request_handle, [task, checked_read = with_length_check(std::move(deferred_read), range)] {
            task(checked_read);
        });
    };
    if (location.resource) {
        location.resource->fetch(location.range, request_handle, std::move(enqueue));
    } else {
        enqueue([] { return Bytes{}; });
    }
}

}  // namespace cairn
