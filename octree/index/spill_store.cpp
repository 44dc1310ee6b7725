#include "octree/index/spill_store.h"

#include <tbb/parallel_for_each.h>
#include <tbb/task_arena.h>

#include <algorithm>

namespace cairn {
namespace {

constexpr std::size_t total_buffer_bytes = std::size_t{256} << 20U;
constexpr std::size_t max_buffer_bytes = std::size_t{128} << 10U;
constexpr int max_file_count = 8;

}  // namespace

SpillStore::SpillStore(std::uint32_t bucket_count, std::size_t stride, const std::filesystem::path& directory)
    : stride_(stride),
      buffer_bytes_(std::min(total_buffer_bytes / bucket_count, max_buffer_bytes)),
      buckets_(bucket_count) {
    for (int i = 0; i < std::min(tbb::this_task_arena::max_concurrency(), max_file_count); ++i)
        spill_files_.emplace_back(directory);
}

// Closing a file frees its pages, which is slow enough to parallelize.
SpillStore::~SpillStore() {
    tbb::this_task_arena::isolate([&] {
        tbb::parallel_for_each(
            spill_files_, [](SpillFile& spill_file) { const FileHandle file_to_close = std::move(spill_file.file); });
    });
}

void SpillStore::add(std::span<const std::byte> records, std::span<const std::uint32_t> bucket_indices) {
    const GroupedRecords groups(records, stride_, bucket_indices, get_discard_bucket() + 1);
    for (std::uint32_t bucket = 0; bucket < get_discard_bucket(); ++bucket) {
        if (const Bytes group = groups[bucket]; !group.empty()) append(buckets_[bucket], group.as_span());
    }
}

void SpillStore::append(Bucket& bucket, std::span<const std::byte> records) {
    const std::scoped_lock lock(bucket.mutex);
    bucket.size_bytes += records.size();
    if (records.size() >= buffer_bytes_ / 2) {
        bucket.chunks.push_back(write(records));
        return;
    }
    if (bucket.write_buffer.size() + records.size() > buffer_bytes_) {
        bucket.chunks.push_back(write(bucket.write_buffer));
        bucket.write_buffer.clear();
    }
    bucket.write_buffer.reserve(buffer_bytes_);
    bucket.write_buffer.insert(bucket.write_buffer.end(), records.begin(), records.end());
}

SpillStore::Chunk SpillStore::write(std::span<const std::byte> records) {
    SpillFile& spill_file =
        spill_files_[static_cast<std::size_t>(std::max(tbb::this_task_arena::current_thread_index(), 0)) %
                     spill_files_.size()];
    const Chunk chunk{&spill_file.file, {spill_file.size_bytes.fetch_add(records.size()), records.size()}};
    spill_file.file.write(chunk.range.offset, records);
    return chunk;
}

Bytes SpillStore::consume_bucket(std::uint32_t bucket) const {
    std::uint64_t written_bytes = 0;
    for (const SpillFile& spill_file : spill_files_) written_bytes += spill_file.size_bytes;
    const bool should_punch_holes = written_bytes > hole_punch_threshold_bytes;
    const Bucket& source_bucket = buckets_[bucket];
    return Bytes::allocate(source_bucket.size_bytes, [&](std::span<std::byte> output) {
        for (const Chunk& chunk : source_bucket.chunks) {
            chunk.file->read_exactly(chunk.range.offset, output.first(chunk.range.size));
            if (should_punch_holes) chunk.file->punch_hole(chunk.range);
            output = output.subspan(chunk.range.size);
        }
        std::ranges::copy(source_bucket.write_buffer, output.begin());
    });
}

Bytes SpillStore::read_chunk(std::uint32_t bucket, std::size_t chunk_index) const {
    const Bucket& source_bucket = buckets_[bucket];
    return chunk_index < source_bucket.chunks.size()
               ? source_bucket.chunks[chunk_index].file->read(source_bucket.chunks[chunk_index].range)
               : Bytes::borrow(source_bucket.write_buffer);
}

}  // namespace cairn
