#pragma once

#include "loaders/formats/common/format.h"

namespace cairn {

Format make_copc_format();

}  // namespace cairn
