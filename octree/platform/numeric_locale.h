#pragma once

namespace cairn {

/// Qt applies the user's locale, in which libraries may parse "1.5" as 1. This keeps LC_NUMERIC at "C". Call before
/// starting any other thread.
void force_c_numeric_locale();

}  // namespace cairn
