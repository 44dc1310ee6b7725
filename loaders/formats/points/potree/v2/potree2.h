#pragma once

#include "loaders/formats/common/format.h"

namespace cairn {

Format make_potree2_format();

}  // namespace cairn
