#include "octree/platform/errno_error.h"

#include "octree/core/error.h"

#include <system_error>

namespace cairn {

void throw_errno_error(int error_number) {
    throw_diagnostic({error_number == ENOENT ? DiagnosticCode::not_found : DiagnosticCode::unavailable,
                      std::generic_category().message(error_number)});
}

}  // namespace cairn
