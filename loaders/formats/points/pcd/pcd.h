#pragma once

#include "loaders/formats/common/format.h"

namespace cairn {

Format make_pcd_format();

}  // namespace cairn
