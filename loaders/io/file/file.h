#pragma once

#include "loaders/io/file/input.h"
#include "octree/tree/resource.h"

#include <atomic>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string_view>

namespace cairn {

class File;
using FilePtr = std::shared_ptr<const File>;

/// A local or remote file. Its existence is not checked until it is read.
class File : public Resource {
public:
    /// Returns the file at `relative_path`, which is `/`-separated and relative to the directory of this file.
    virtual FilePtr resolve_sibling(std::string_view relative_path) const = 0;

    /// Returns the decoded path, without origin or query.
    virtual std::string get_path() const = 0;

    /// Blocking. The start of the file must already have been fetched.
    virtual InputPtr open(const std::stop_token& stop_token) const = 0;
};

/// Counters for disk and network reads. Thread-safe.
class IoStats {
public:
    std::atomic<std::uint64_t> request_count{0};
    std::atomic<std::uint64_t> byte_count{0};

    /// Returns the error of requests that are waiting for an unavailable server, or nullopt if there are none.
    std::optional<Diagnostic> get_outage_diagnostic() const {
        const std::scoped_lock lock(mutex_);
        return outage_diagnostic_;
    }

    void set_outage_diagnostic(std::optional<Diagnostic> diagnostic) {
        const std::scoped_lock lock(mutex_);
        outage_diagnostic_ = std::move(diagnostic);
    }

private:
    mutable std::mutex mutex_;
    std::optional<Diagnostic> outage_diagnostic_;
};

}  // namespace cairn
