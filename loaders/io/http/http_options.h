#pragma once

#include "loaders/io/cache/remote_cache.h"

#include <filesystem>
#include <string>
#include <vector>

namespace cairn {

struct HttpOptions {
    std::vector<std::string> headers;         ///< "Name: value".
    std::vector<std::string> header_origins;  ///< The only origins that receive `headers`; see `Url::get_origin`.
    std::filesystem::path spool_directory;    ///< Holds each large `SpoolFile`.
    RemoteCache cache{};

    /// If true, requests that the caller does not resubmit are retried during an outage until they are cancelled.
    bool retries_during_outages = false;

    /// Multiplies the backoff before each retry. Stall timeouts and Retry-After are not scaled.
    double retry_delay_scale = 1;
};

}  // namespace cairn
