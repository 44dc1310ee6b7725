#pragma once

#include "loaders/formats/common/format.h"

namespace cairn {

Format make_delimited_format();

}  // namespace cairn
