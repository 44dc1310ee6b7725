#pragma once

#include "loaders/io/file/input.h"

namespace cairn {

/// An E57 file with the trailing checksum of each page removed. Offsets stored in the file include the checksums;
/// lengths exclude them.
class PagedFile {
public:
    explicit PagedFile(InputPtr input) : input_(std::move(input)) {}

    static std::uint64_t to_logical_offset(std::uint64_t physical_offset);

    /// Throws if `logical_range` exceeds the file size or a page checksum does not match.
    Bytes read(const ByteRange& logical_range) const;

private:
    InputPtr input_;
};

inline constexpr std::uint64_t e57_page_size = 1024;

}  // namespace cairn
