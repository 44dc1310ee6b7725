#pragma once

#include "octree/core/bytes.h"

#include <optional>
#include <string>

namespace cairn {

struct ContentRange {
    ByteRange range;
    std::optional<std::uint64_t> file_size;
};

/// Parses the value of a Content-Range header. Throws if `text` is invalid.
ContentRange parse_content_range(const std::string& text);

}  // namespace cairn
