#pragma once

#include "loaders/formats/common/format.h"

namespace cairn {

Format make_schem_format();

}  // namespace cairn
