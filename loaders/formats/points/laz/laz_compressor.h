#pragma once

#include "octree/core/task_context.h"

#include <filesystem>

namespace cairn {

/// Compresses `las_path` to the new file `laz_path`, using all cores.
void compress_las(const std::filesystem::path& las_path, const std::filesystem::path& laz_path,
                  const TaskContext& task);

}  // namespace cairn
