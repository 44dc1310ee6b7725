#pragma once

#include "loaders/formats/common/format.h"

namespace cairn {

Format make_ply_format();

}  // namespace cairn
