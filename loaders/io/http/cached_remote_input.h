#pragma once

#include "loaders/io/file/input.h"
#include "loaders/io/http/spool_file.h"
#include "octree/tree/resource.h"

namespace cairn {

/// Reads `resource` through `spool_file`, so that no byte is fetched twice. Large or sequential reads trigger
/// prefetching.
InputPtr make_cached_remote_input(std::shared_ptr<const Resource> resource, std::uint64_t size, std::string identity,
                                  std::shared_ptr<SpoolFile> spool_file, std::stop_token stop_token);

}  // namespace cairn
