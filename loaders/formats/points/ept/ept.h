#pragma once

#include "loaders/formats/common/format.h"

namespace cairn {

Format make_ept_format();

}  // namespace cairn
