#pragma once

#include "loaders/formats/common/format.h"

namespace cairn {

Format make_e57_format();

}  // namespace cairn
