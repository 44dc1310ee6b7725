#pragma once

#include <condition_variable>
#include <mutex>
#include <utility>
#include <vector>

namespace cairn {

/// A multi-producer, single-consumer queue that is drained in batches.
template <typename T>
class ConcurrentQueue {
public:
    /// Returns true if the queue was empty, in which case the consumer must be notified.
    bool push(T value) {
        const std::scoped_lock lock(mutex_);
        values_.push_back(std::move(value));
        not_empty_.notify_one();
        return values_.size() == 1;
    }

    std::vector<T> pop_all() {
        const std::scoped_lock lock(mutex_);
        return std::exchange(values_, {});
    }

    void wait() {
        std::unique_lock lock(mutex_);
        not_empty_.wait(lock, [&] { return !values_.empty(); });
    }

private:
    std::mutex mutex_;
    std::condition_variable not_empty_;
    std::vector<T> values_;
};

}  // namespace cairn
