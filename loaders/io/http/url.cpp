#include "loaders/io/http/url.h"

#include "loaders/io/codec/checksum.h"
#include "octree/core/error.h"

#include <curl/curl.h>

#include <algorithm>
#include <memory>

namespace cairn {
namespace {

using CurlString = std::unique_ptr<char, decltype(&curl_free)>;

class UrlParts {
public:
    explicit UrlParts(const std::string& text) {
        set(CURLUPART_URL, text.c_str(), CURLU_ALLOW_SPACE | CURLU_URLENCODE);
    }

    void set(CURLUPart part, const char* value, unsigned flags = 0) {
        const CURLUcode code = curl_url_set(handle_.get(), part, value, flags);
        if (code != CURLUE_OK)
            throw_error(DiagnosticCode::invalid_argument, "invalid URL ({})", curl_url_strerror(code));
    }

    std::string get(CURLUPart part, unsigned flags = 0) const {
        char* value = nullptr;
        curl_url_get(handle_.get(), part, &value, flags);
        const CurlString value_guard(value, curl_free);
        return value == nullptr ? "" : value;
    }

private:
    std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> handle_{curl_url(), curl_url_cleanup};
};

std::string encode_path(std::string_view path) {
    std::string encoded_path;
    for (const char character : path) {
        encoded_path += character == '/' ? "/" : CurlString(curl_easy_escape(nullptr, &character, 1), curl_free).get();
    }
    return encoded_path;
}

}  // namespace

bool Url::is_url(std::string_view text) {
    const std::size_t scheme_end = text.find("://");
    return scheme_end != std::string_view::npos && text.find('/') > scheme_end;
}

Url::Url(const std::string& text) {
    UrlParts parts(text);
    const std::string scheme = parts.get(CURLUPART_SCHEME);
    if (scheme != "http" && scheme != "https")
        throw_error(DiagnosticCode::unsupported, "unsupported URL scheme \"{}\" (expected http or https)", scheme);
    parts.set(CURLUPART_FRAGMENT, nullptr);
    full_url_ = parts.get(CURLUPART_URL);
    origin_ =
        fmt::format("{}://{}:{}", scheme, parts.get(CURLUPART_HOST), parts.get(CURLUPART_PORT, CURLU_DEFAULT_PORT));
    encoded_path_ = parts.get(CURLUPART_PATH);
    for (const CURLUPart secret_part : {CURLUPART_USER, CURLUPART_PASSWORD, CURLUPART_QUERY})
        parts.set(secret_part, nullptr);
    redacted_url_ = parts.get(CURLUPART_URL);
}

std::uint64_t Url::compute_fingerprint() const {
    return compute_xxh3(redacted_url_ + full_url_.substr(std::min(full_url_.find('?'), full_url_.size())));
}

std::string Url::get_path() const {
    return UrlParts(full_url_).get(CURLUPART_PATH, CURLU_URLDECODE);
}

Url Url::resolve_sibling(std::string_view relative_path) const {
    const std::string directory =
        relative_path.starts_with('/') ? "" : encoded_path_.substr(0, encoded_path_.rfind('/') + 1);
    return with_path(directory + encode_path(relative_path));
}

Url Url::as_directory() const {
    return encoded_path_.ends_with('/') ? *this : with_path(encoded_path_ + '/');
}

Url Url::with_path(const std::string& encoded_path) const {
    // Setting the path through curl would change the case of percent escapes, which can invalidate a signed URL.
    const std::size_t query_offset = std::min(full_url_.find('?'), full_url_.size());
    return Url(full_url_.substr(0, query_offset - encoded_path_.size()) + encoded_path +
               full_url_.substr(query_offset));
}

}  // namespace cairn
