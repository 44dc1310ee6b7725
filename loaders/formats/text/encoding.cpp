#include "loaders/formats/text/encoding.h"

#include "loaders/io/file/trailing_zeros.h"
#include "octree/core/string_utils.h"
#include "octree/platform/utf16_decoder.h"

#include <sstream>

namespace cairn {
namespace {

constexpr std::string_view utf8_bom = "\xEF\xBB\xBF";
constexpr std::uint64_t transcode_chunk_bytes = std::uint64_t{1} << 20U;

bool is_utf16(const Bytes& header_bytes) {
    return header_bytes.as_text().starts_with("\xFF\xFE") || header_bytes.as_text().starts_with("\xFE\xFF");
}

}  // namespace

Utf8Text as_utf8(const RawOpenContext& context) {
    if (!is_utf16(context.header_bytes)) {
        return {trim_trailing_zeros(context.input),
                context.header_bytes.as_text().starts_with(utf8_bom) ? utf8_bom.size() : 0};
    }
    TemporaryInputBuilder builder(context.temporary_storage, 2 * context.input->size());
    Utf16Decoder decoder;
    for (std::uint64_t byte_offset = 0; byte_offset < context.input->size(); byte_offset += transcode_chunk_bytes) {
        context.task.throw_if_cancelled();
        const std::string text = decoder.decode(context.input->read({byte_offset, transcode_chunk_bytes}).as_text());
        builder.append(std::as_bytes(std::span(text)));
    }
    return {builder.finish()};
}

std::vector<std::string> read_header_lines(const Bytes& header_bytes) {
    std::string text =
        is_utf16(header_bytes) ? Utf16Decoder().decode(header_bytes.as_text()) : std::string(header_bytes.as_text());
    if (text.starts_with(utf8_bom)) text.erase(0, utf8_bom.size());
    if (text.find('\0') != std::string::npos) return {};
    std::ranges::replace(text, '\r', '\n');
    std::vector<std::string> lines;
    std::istringstream stream(text);
    for (std::string line; std::getline(stream, line);) {
        if (!trim_whitespace(line).empty()) lines.push_back(std::move(line));
    }
    return lines;
}

}  // namespace cairn
