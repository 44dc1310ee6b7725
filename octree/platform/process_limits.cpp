#include "octree/platform/process_limits.h"

#include <sys/resource.h>
#include <sys/time.h>

#include <csignal>

namespace cairn {

void set_memory_limit(std::uint64_t max_bytes) {
    const rlimit limit{max_bytes, max_bytes};
    setrlimit(RLIMIT_DATA, &limit);  // Fails only if the existing limit is lower.
}

void set_cpu_time_limit(std::uint64_t timeout_seconds) {
    const itimerval timer{{}, {static_cast<time_t>(timeout_seconds), 0}};
    setitimer(ITIMER_PROF, &timer, nullptr);
}

void disable_core_dumps() {
    const rlimit limit{0, 0};
    setrlimit(RLIMIT_CORE, &limit);
}

void ignore_file_size_limit_signal() {
    std::signal(SIGXFSZ, SIG_IGN);  // NOLINT(concurrency-mt-unsafe): no other thread runs yet.
}

}  // namespace cairn
