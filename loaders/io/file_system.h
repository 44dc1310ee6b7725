#pragma once

#include "loaders/io/http/http_client.h"

namespace cairn {

/// Provides access to local and remote files. Must outlive those files and every source that reads them.
class FileSystem {
public:
    explicit FileSystem(HttpOptions options = {}) : http_client_(std::move(options), io_stats_) {}

    /// `uri` is a path or URL supplied by the user.
    FilePtr get_file(const std::string& uri);

    /// Returns the file `name` in the directory at `uri`.
    FilePtr get_file_in_directory(const std::string& uri, std::string_view name);

    /// Resolves `reference`, a path or URL read from `base_file`. A remote `base_file` never resolves to a local file.
    FilePtr resolve_reference(const File& base_file, const std::string& reference);

    const RemoteCache& get_remote_cache() const { return http_client_.get_options().cache; }
    double get_retry_delay_scale() const { return http_client_.get_options().retry_delay_scale; }
    const IoStats& get_io_stats() const { return io_stats_; }

private:
    IoStats io_stats_;
    HttpClient http_client_;
};

/// Returns `uri` in a form that is safe to display or store: credentials and query are removed from a URL.
std::string redact_credentials(const std::string& uri);

}  // namespace cairn
