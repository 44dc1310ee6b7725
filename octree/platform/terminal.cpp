#include "octree/platform/terminal.h"

#include <unistd.h>

namespace cairn {

bool is_stderr_terminal() {
    return isatty(STDERR_FILENO) != 0;
}

}  // namespace cairn
