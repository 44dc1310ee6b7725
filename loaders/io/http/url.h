#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace cairn {

/// An HTTP or HTTPS URL.
class Url {
public:
    static bool is_url(std::string_view text);

    /// Throws if `text` has any other scheme. Unescaped spaces and non-ASCII characters are accepted.
    explicit Url(const std::string& text);

    /// For sending requests only. The result may contain credentials, so it must not be displayed or stored.
    const std::string& get_full_url() const { return full_url_; }

    /// Returns the URL without user name, password and query.
    const std::string& get_redacted_url() const { return redacted_url_; }

    /// Returns the scheme, host and port.
    const std::string& get_origin() const { return origin_; }

    /// Returns a hash that identifies the file and is safe to store. Includes the query, which may select the file, but
    /// not the password.
    std::uint64_t compute_fingerprint() const;

    /// Returns the percent-decoded path.
    std::string get_path() const;

    /// Resolves `relative_path` against the directory of this URL. The origin and query are preserved.
    Url resolve_sibling(std::string_view relative_path) const;

    /// Returns this URL with a trailing slash on its path.
    Url as_directory() const;

private:
    Url with_path(const std::string& encoded_path) const;

    std::string full_url_;
    std::string redacted_url_;
    std::string origin_;
    std::string encoded_path_;
};

}  // namespace cairn
