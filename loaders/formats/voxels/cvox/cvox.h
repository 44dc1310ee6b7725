#pragma once

#include "loaders/formats/common/format.h"

namespace cairn {

Format make_cvox_format();

bool is_cvox(const Bytes& header_bytes);

/// A .cvox file in the cache, generated from another source.
struct CachedCvox {
    VoxelSourcePtr source;
    std::optional<std::uint64_t> fingerprint;
};

/// Calls `on_corruption` when a hierarchy page or brick fails to decode.
CachedCvox open_cached_cvox(FileHandle file, std::function<void()> on_corruption);

}  // namespace cairn
