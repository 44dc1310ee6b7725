#pragma once

#include <cstdint>

namespace cairn {

std::uint64_t get_physical_memory_bytes();

/// Makes the allocator retain freed memory. Nodes are allocated and freed by the megabyte, which otherwise causes
/// repeated page faults. Call before starting any other thread.
void configure_allocator();

/// Returns the allocator's free pages to the operating system.
void release_free_memory();

}  // namespace cairn
