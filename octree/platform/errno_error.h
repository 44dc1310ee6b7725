#pragma once

#include <cerrno>

namespace cairn {

/// Throws the system's description of `error_number`, with the code `not_found` for ENOENT and otherwise `unavailable`.
[[noreturn]] void throw_errno_error(int error_number = errno);

}  // namespace cairn
