#pragma once

#include "loaders/formats/common/format.h"

namespace cairn {

Format make_vdb_format();

}  // namespace cairn
