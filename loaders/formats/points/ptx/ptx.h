#pragma once

#include "loaders/formats/common/format.h"

namespace cairn {

Format make_ptx_format();

}  // namespace cairn
