#include "loaders/io/http/content_range.h"

#include "octree/core/string_utils.h"

#include <regex>

namespace cairn {

ContentRange parse_content_range(const std::string& text) {
    static const std::regex pattern(R"(bytes (\d{1,19})-(\d{1,19})/(\d{1,19}|\*))", std::regex::icase);
    std::smatch match;
    if (!std::regex_match(text, match, pattern) || std::stoull(match[2]) < std::stoull(match[1])) {
        throw_error(DiagnosticCode::corrupt_data,
                    R"(invalid HTTP response: Content-Range is "{}" (expected "bytes FIRST-LAST/SIZE"))",
                    make_excerpt(text));
    }
    const std::uint64_t first_byte = std::stoull(match[1]);
    return {{first_byte, std::stoull(match[2]) + 1 - first_byte},
            match[3] == "*" ? std::nullopt : std::optional(std::stoull(match[3]))};
}

}  // namespace cairn
