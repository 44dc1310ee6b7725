#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace cairn {

/// Converts a stream of UTF-16 text that starts with a byte-order mark to UTF-8.
class Utf16Decoder {
public:
    Utf16Decoder();

    /// An incomplete character at the end of `chunk` is buffered until the next call. Throws if the text is invalid.
    std::string decode(std::string_view chunk);

private:
    std::unique_ptr<void, int (*)(void*)> converter_;
    std::string pending_bytes_;
};

}  // namespace cairn
