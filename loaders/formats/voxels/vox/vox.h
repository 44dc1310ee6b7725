#pragma once

#include "loaders/formats/common/format.h"

namespace cairn {

Format make_vox_format();

}  // namespace cairn
