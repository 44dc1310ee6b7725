#include "loaders/io/http/http_request.h"

#include <algorithm>

namespace cairn {
namespace {

constexpr std::uint64_t max_merged_bytes = std::uint64_t{2} << 20U;
constexpr std::uint64_t min_useful_to_gap_ratio = 16;

}  // namespace

void HttpRequest::complete(DeferredRead deferred_read, const RemoteFile::Version& version) const {
    if (cache != nullptr && version.is_cacheable && version.size) {
        deferred_read = [read_bytes = std::move(deferred_read), cache = cache, key = get_cache_key(), version] {
            Bytes bytes = read_bytes();
            cache->store(key, {version.validator, version.size, bytes});
            return bytes;
        };
    }
    callback(std::move(deferred_read));
}

void HttpRequest::complete_with_error(const std::exception_ptr& error) const {
    callback([error]() -> Bytes { std::rethrow_exception(error); });
}

std::vector<HttpRequest> coalesce_requests(HttpRequest first_request, std::vector<HttpRequest>& pending_requests) {
    std::vector<HttpRequest> group;
    const std::optional<ByteRange> first_range = first_request.range;
    group.push_back(std::move(first_request));
    if (!first_range || group.front().cached_entry) return group;

    std::uint64_t begin = first_range->offset;
    std::uint64_t end = first_range->end();
    std::uint64_t useful_bytes = first_range->size;
    const auto try_merge = [&](const HttpRequest& candidate) {
        if (candidate.file != group.front().file || !candidate.range || candidate.cached_entry ||
            candidate.failure_count > group.front().failure_count)
            return false;
        const std::uint64_t merged_bytes =
            std::max(end, candidate.range->end()) - std::min(begin, candidate.range->offset);
        const std::uint64_t merged_useful_bytes = useful_bytes + candidate.range->size;
        if (merged_bytes > max_merged_bytes ||
            merged_bytes > merged_useful_bytes + merged_useful_bytes / min_useful_to_gap_ratio)
            return false;
        begin = std::min(begin, candidate.range->offset);
        end = begin + merged_bytes;
        useful_bytes = merged_useful_bytes;
        return true;
    };
    for (auto match = std::ranges::find_if(pending_requests, try_merge); match != pending_requests.end();
         match = std::ranges::find_if(pending_requests, try_merge)) {
        group.push_back(std::move(*match));
        pending_requests.erase(match);
    }
    return group;
}

}  // namespace cairn
