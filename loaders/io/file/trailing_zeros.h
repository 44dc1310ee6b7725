#pragma once

#include "loaders/io/file/input.h"

namespace cairn {

/// An interrupted download or copy can have its full length, with zeros in place of the missing data. If `input` ends
/// in at least one page of zeros, returns its prefix up to the last nonzero byte; otherwise returns `input`.
InputPtr trim_trailing_zeros(InputPtr input);

}  // namespace cairn
