#pragma once

#include "loaders/formats/common/format.h"

namespace cairn {

struct Utf8Text {
    InputPtr input;
    std::uint64_t start_offset = 0;  ///< Offset of the first byte after any byte-order mark.
};

/// Returns the input itself, or a transcoded copy if it has a UTF-16 byte-order mark.
Utf8Text as_utf8(const RawOpenContext& context);

/// Returns the non-blank lines of `header_bytes` as UTF-8, or an empty vector if the data is binary.
std::vector<std::string> read_header_lines(const Bytes& header_bytes);

}  // namespace cairn
