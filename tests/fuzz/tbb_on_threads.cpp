#include "tbb_on_threads.h"

#include <atomic>
#include <future>
#include <vector>

namespace tbb {

void run_on_threads(std::size_t count, const std::function<void(std::size_t)>& body) {
    // Nested loops also run in parallel, up to `max_depth`.
    constexpr int max_depth = 2;
    static thread_local int depth = 0;
    std::atomic<std::size_t> next_index = 0;
    const auto process_indices = [&] {
        for (std::size_t index = next_index++; index < count; index = next_index++) body(index);
    };
    if (depth == max_depth || count < 2) {
        process_indices();
        return;
    }
    std::vector<std::future<void>> threads(thread_count);
    for (std::future<void>& thread : threads) {
        thread = std::async(std::launch::async, [&, parent_depth = depth] {
            depth = parent_depth + 1;
            process_indices();
        });
    }
    for (std::future<void>& thread : threads) thread.get();
}

}  // namespace tbb
