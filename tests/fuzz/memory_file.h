#pragma once

#include "loaders/io/file/file.h"

#include <map>
#include <string>

namespace cairn::test {

/// File contents by relative path.
using MemoryDirectory = std::map<std::string, Bytes>;

/// Creates a file whose siblings resolve within `directory`, so that no fuzz input can access the disk.
FilePtr make_memory_file(std::shared_ptr<const MemoryDirectory> directory, std::string path);

}  // namespace cairn::test
