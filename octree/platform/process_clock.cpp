#include "octree/platform/process_clock.h"

#include <unistd.h>

#include <ctime>
#include <fstream>
#include <sstream>
#include <string>

namespace cairn {

double get_process_uptime_ms() {
    timespec now{};
    clock_gettime(CLOCK_BOOTTIME, &now);

    // See proc(5). The second field is the executable name in parentheses, and may contain spaces.
    constexpr int start_time_field = 22;
    std::string line;
    std::getline(std::ifstream("/proc/self/stat"), line);
    std::istringstream fields(line.substr(line.rfind(')') + 1));
    std::string skipped_field;
    for (int field = 3; field < start_time_field; ++field) fields >> skipped_field;
    double start_ticks = 0;
    fields >> start_ticks;
    return static_cast<double>(now.tv_sec) * 1e3 + static_cast<double>(now.tv_nsec) / 1e6 -
           start_ticks * 1e3 / static_cast<double>(sysconf(_SC_CLK_TCK));
}

}  // namespace cairn
