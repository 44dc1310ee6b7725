#pragma once

namespace cairn {

/// Lowers the scheduling priority of the calling thread. This cannot be undone.
void lower_thread_priority();

}  // namespace cairn
