#pragma once

#include <unistd.h>

#include <cstddef>
#include <functional>
#include <map>
#include <mutex>

// The subset of TBB used by loading and indexing, implemented with plain threads for ThreadSanitizer.
// NOLINTBEGIN(readability-identifier-naming): the names are TBB's.
namespace tbb {

inline constexpr int thread_count = 3;

/// Calls `body` with each index below `count`, and rethrows an exception from any call.
void run_on_threads(std::size_t count, const std::function<void(std::size_t)>& body);

template <typename Index, typename Body>
void parallel_for(Index first, Index last, const Body& body) {
    run_on_threads(static_cast<std::size_t>(last - first), [&](std::size_t i) { body(first + static_cast<Index>(i)); });
}

template <typename Range, typename Body>
void parallel_for_each(Range& range, const Body& body) {
    run_on_threads(std::size(range),
                   [&](std::size_t i) { body(*std::next(std::begin(range), static_cast<std::ptrdiff_t>(i))); });
}

template <typename T>
class enumerable_thread_specific {
public:
    template <typename... Arguments>
    explicit enumerable_thread_specific(Arguments... arguments) : factory_([=] { return T(arguments...); }) {}

    T& local() {
        const std::scoped_lock lock(mutex_);
        const auto entry = values_.find(gettid());
        return (entry != values_.end() ? entry : values_.emplace(gettid(), factory_()).first)->second;
    }

private:
    std::function<T()> factory_;
    std::mutex mutex_;
    std::map<pid_t, T> values_;
};

struct task_arena {
    enum class priority : bool { low };
    static constexpr int automatic = -1;

    task_arena(int /*threads*/, int /*reserved*/, priority /*level*/) {}
    static auto execute(const auto& function) { return function(); }
};

namespace this_task_arena {
auto isolate(const auto& function) {
    return function();
}
inline int max_concurrency() {
    return thread_count;
}
inline int current_thread_index() {
    return gettid() % thread_count;
}
}  // namespace this_task_arena

namespace info {
inline int default_concurrency() {
    return thread_count;
}
}  // namespace info

}  // namespace tbb
// NOLINTEND(readability-identifier-naming)
