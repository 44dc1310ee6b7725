#pragma once

namespace cairn {

/// Returns the time since the process started, including the loading of shared libraries. The kernel rounds the start
/// time down to 10 ms.
double get_process_uptime_ms();

}  // namespace cairn
