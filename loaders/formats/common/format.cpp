#include "loaders/formats/common/format.h"

#include "loaders/io/text/field_parsing.h"
#include "octree/core/string_utils.h"

#include <algorithm>
#include <filesystem>

namespace cairn {
namespace {

bool contains_extension_pattern(std::string_view patterns, const std::filesystem::path& path) {
    return std::ranges::count(split_fields(patterns, ' '), '*' + to_lower_case(path.extension().string())) > 0;
}

}  // namespace

std::string OpenContext::get_directory_name() const {
    const std::string name = std::filesystem::path(file->get_path()).parent_path().filename();
    return name.empty() ? file->get_name() : name;
}

bool Format::matches_extension(const std::filesystem::path& path) const {
    return contains_extension_pattern(file_patterns, path);
}

bool Format::matches_generic_extension(const std::filesystem::path& path) const {
    return contains_extension_pattern(generic_patterns, path);
}

bool is_json(const Bytes& header_bytes) {
    const std::size_t first_index = header_bytes.as_text().find_first_not_of(" \t\r\n\xEF\xBB\xBF");
    return first_index != std::string_view::npos && header_bytes.as_text()[first_index] == '{';
}

bool is_json_with_key(const Bytes& header_bytes, std::string_view key) {
    return is_json(header_bytes) && header_bytes.as_text().find(fmt::format("\"{}\"", key)) != std::string_view::npos;
}

}  // namespace cairn
