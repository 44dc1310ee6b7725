#include "octree/platform/utf16_decoder.h"

#include "octree/core/error.h"

#include <iconv.h>

#include <cerrno>

namespace cairn {

Utf16Decoder::Utf16Decoder() : converter_(iconv_open("UTF-8", "UTF-16"), iconv_close) {}

std::string Utf16Decoder::decode(std::string_view chunk) {
    pending_bytes_ += chunk;
    std::string text(2 * pending_bytes_.size(), '\0');
    char* input = pending_bytes_.data();
    char* output = text.data();
    std::size_t input_bytes_left = pending_bytes_.size();
    std::size_t output_bytes_left = text.size();
    if (iconv(converter_.get(), &input, &input_bytes_left, &output, &output_bytes_left) == ~std::size_t{0} &&
        errno != EINVAL)
        throw_error(DiagnosticCode::corrupt_data, "invalid UTF-16 text: a surrogate code unit is unpaired");
    pending_bytes_.erase(0, pending_bytes_.size() - input_bytes_left);
    text.resize(text.size() - output_bytes_left);
    return text;
}

}  // namespace cairn
