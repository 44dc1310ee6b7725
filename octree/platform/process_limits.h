#pragma once

#include <cstdint>

namespace cairn {

/// Makes allocations fail once the total exceeds `max_bytes`.
void set_memory_limit(std::uint64_t max_bytes);

/// Kills the process after another `timeout_seconds` of CPU time.
void set_cpu_time_limit(std::uint64_t timeout_seconds);

void disable_core_dumps();

/// Makes a write that exceeds the file size limit return an error, as on a full disk, instead of killing the process.
/// Call before starting any other thread.
void ignore_file_size_limit_signal();

}  // namespace cairn
