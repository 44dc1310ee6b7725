#include "loaders/io/file_system.h"

#include "loaders/io/file/local_file.h"

namespace cairn {

FilePtr FileSystem::get_file(const std::string& uri) {
    return Url::is_url(uri) ? http_client_.get_file(Url(uri)) : make_local_file(uri, io_stats_);
}

FilePtr FileSystem::get_file_in_directory(const std::string& uri, std::string_view name) {
    if (Url::is_url(uri)) return http_client_.get_file(Url(uri).as_directory().resolve_sibling(name));
    return make_local_file(std::filesystem::path(uri) / name, io_stats_);
}

FilePtr FileSystem::resolve_reference(const File& base_file, const std::string& reference) {
    return Url::is_url(reference) ? http_client_.get_file(Url(reference)) : base_file.resolve_sibling(reference);
}

std::string redact_credentials(const std::string& uri) {
    if (!Url::is_url(uri)) return uri;
    // Parsed manually, because invalid URLs must be displayable too.
    std::string redacted_uri = uri.substr(0, uri.find_first_of("?#"));
    const std::size_t authority_offset = redacted_uri.find("://") + 3;
    const std::size_t at_sign_offset = redacted_uri.rfind('@', redacted_uri.find('/', authority_offset));
    if (at_sign_offset != std::string::npos && at_sign_offset >= authority_offset)
        redacted_uri.erase(authority_offset, at_sign_offset + 1 - authority_offset);
    return redacted_uri;
}

}  // namespace cairn
