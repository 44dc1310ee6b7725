#include "loaders/io/http/cached_remote_input.h"

#include <algorithm>
#include <mutex>
#include <vector>

namespace cairn {
namespace {

constexpr std::uint64_t block_bytes = std::uint64_t{64} << 10U;
constexpr std::uint64_t prefetch_block_count = 256;
/// Sampling can read adjacent blocks by coincidence, and must not be delayed by prefetching.
constexpr int sequential_read_threshold = 4;
constexpr std::uint64_t max_file_bytes = std::uint64_t{1} << 38U;

class CachedRemoteInput final : public Input {
public:
    CachedRemoteInput(std::shared_ptr<const Resource> resource, std::uint64_t size, std::string identity,
                      std::shared_ptr<SpoolFile> spool_file, std::stop_token stop_token)
        : Input(size, std::move(identity)),
          resource_(std::move(resource)),
          stop_token_(std::move(stop_token)),
          spool_file_(std::move(spool_file)),
          pending_reads_((size + block_bytes - 1) / block_bytes) {}

private:
    void read_unchecked(std::uint64_t offset, std::span<std::byte> out) const override {
        const std::uint64_t first_block = offset / block_bytes;
        const std::uint64_t end_block = (offset + out.size() - 1) / block_bytes + 1;
        request_blocks(first_block, end_block, out.size() > block_bytes);
        for (std::uint64_t block_index = first_block; block_index < end_block; ++block_index)
            wait_for_block(block_index);
        spool_file_->get_file().read_exactly(offset, out);
    }

    void request_blocks(std::uint64_t first_block, std::uint64_t end_block, bool is_large_read) const {
        const std::scoped_lock lock(mutex_);
        if (end_block != last_end_block_)
            sequential_block_count_ = end_block == last_end_block_ + 1 ? sequential_block_count_ + 1 : 0;
        last_end_block_ = end_block;
        if (is_large_read || sequential_block_count_ >= sequential_read_threshold)
            end_block = std::min<std::uint64_t>(end_block + prefetch_block_count, pending_reads_.size());
        for (std::uint64_t index = first_block; index < end_block; ++index) {
            if (pending_reads_[index] || spool_file_->contains(get_block_range(index))) continue;
            pending_reads_[index] =
                std::make_shared<DeferredRead>(start_read(*resource_, get_block_range(index), stop_token_));
        }
    }

    void wait_for_block(std::uint64_t index) const {
        std::unique_lock lock(mutex_);
        const std::shared_ptr<const DeferredRead> pending_read = pending_reads_[index];
        if (!pending_read) return;
        lock.unlock();
        const ByteRange range = get_block_range(index);
        const Bytes bytes = (*pending_read)().slice(0, range.size);
        // If the server ignores Range, the transfer has already written the block.
        if (!spool_file_->contains(range)) spool_file_->write(range.offset, bytes.as_span());
        lock.lock();
        pending_reads_[index] = nullptr;
    }

    ByteRange get_block_range(std::uint64_t index) const {
        return {index * block_bytes, std::min(block_bytes, size() - index * block_bytes)};
    }

    std::shared_ptr<const Resource> resource_;
    std::stop_token stop_token_;
    std::shared_ptr<SpoolFile> spool_file_;
    mutable std::mutex mutex_;
    mutable std::vector<std::shared_ptr<const DeferredRead>> pending_reads_;  ///< One element per block.
    mutable std::uint64_t last_end_block_ = 0;
    mutable int sequential_block_count_ = 0;
};

}  // namespace

InputPtr make_cached_remote_input(std::shared_ptr<const Resource> resource, std::uint64_t size, std::string identity,
                                  std::shared_ptr<SpoolFile> spool_file, std::stop_token stop_token) {
    if (size > max_file_bytes) {
        throw_error(DiagnosticCode::limit_exceeded,
                    "remote file size is {} bytes (maximum {} GB); download the file first", size,
                    max_file_bytes >> 30U);
    }
    return std::make_shared<CachedRemoteInput>(std::move(resource), size, std::move(identity), std::move(spool_file),
                                               std::move(stop_token));
}

}  // namespace cairn
