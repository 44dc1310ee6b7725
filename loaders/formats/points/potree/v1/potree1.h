#pragma once

#include "loaders/formats/common/format.h"

namespace cairn {

Format make_potree1_format();

}  // namespace cairn
