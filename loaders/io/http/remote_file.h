#pragma once

#include "loaders/io/http/spool_file.h"
#include "loaders/io/http/url.h"

#include <memory>
#include <mutex>

namespace cairn {

/// State of one file on a server. Only the network thread writes it, so that thread reads it without `mutex`.
struct RemoteFile {
    explicit RemoteFile(Url file_url) : url(std::move(file_url)) {}

    /// Taken from the first range response. A later mismatch means that the file was replaced.
    struct Version {
        std::string validator;  ///< The ETag, or Last-Modified if there is no ETag.
        std::optional<std::uint64_t> size;
        /// `validator` is an ETag that is valid for these bytes, and the server permits caching.
        bool is_cacheable = false;
    };

    Url url;
    std::mutex mutex;  ///< Guards `version` and `spool_file`.
    Version version;

    /// The entire file, partially or fully downloaded, from a server that ignores Range.
    std::shared_ptr<SpoolFile> spool_file;
    bool is_spool_complete = false;
};

}  // namespace cairn
