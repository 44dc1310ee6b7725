#pragma once

#include "loaders/io/file/file.h"

#include <filesystem>

namespace cairn {

/// `io_stats` must outlive the file and its siblings.
FilePtr make_local_file(std::filesystem::path path, IoStats& io_stats);

}  // namespace cairn
