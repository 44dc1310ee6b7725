#pragma once

namespace cairn {

bool is_stderr_terminal();

}  // namespace cairn
