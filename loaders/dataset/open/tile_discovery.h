#pragma once

#include "loaders/dataset/open/dataset.h"

namespace cairn {

/// Recursively adds the point files in the local `directory` to `dataset`, sorted by path. Skips hidden files, octree
/// directories and unrelated files. A file with a point extension but unrecognized content becomes a diagnostic.
void add_tiles(const std::filesystem::path& directory, Dataset& dataset, FileSystem& file_system,
               const std::stop_token& stop_token);

}  // namespace cairn
