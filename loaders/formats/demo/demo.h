#pragma once

#include "loaders/formats/common/format.h"

namespace cairn {

/// Returns the format of the `demo:NAME` URIs.
Format make_demo_format();

}  // namespace cairn
