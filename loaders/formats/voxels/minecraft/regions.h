#pragma once

#include "loaders/formats/common/format.h"

namespace cairn {

Format make_region_format();

}  // namespace cairn
