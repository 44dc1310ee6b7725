#pragma once

#include "loaders/formats/common/point_writer.h"

#include <span>

namespace cairn {

std::span<const ExportFormat> get_export_formats();

}  // namespace cairn
