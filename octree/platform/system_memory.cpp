#include "octree/platform/system_memory.h"

#include <malloc.h>
#include <unistd.h>

namespace cairn {

std::uint64_t get_physical_memory_bytes() {
    return static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
}

void configure_allocator() {
    constexpr int threshold_bytes = 32 << 20;
    mallopt(M_MMAP_THRESHOLD, threshold_bytes);  // NOLINT(concurrency-mt-unsafe): no other thread runs yet.
    mallopt(M_TRIM_THRESHOLD, threshold_bytes);  // NOLINT(concurrency-mt-unsafe)
}

void release_free_memory() {
    malloc_trim(0);
}

}  // namespace cairn
