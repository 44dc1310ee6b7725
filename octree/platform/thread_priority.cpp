#include "octree/platform/thread_priority.h"

#include <sys/resource.h>
#include <unistd.h>

namespace cairn {

void lower_thread_priority() {
    constexpr int niceness = 10;
    setpriority(PRIO_PROCESS, static_cast<id_t>(gettid()), niceness);
}

}  // namespace cairn
