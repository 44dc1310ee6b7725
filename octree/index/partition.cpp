#include "octree/index/partition.h"

#include "octree/core/octant.h"
#include "octree/points/morton.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <numeric>

namespace cairn {
namespace {

constexpr int max_table_depth = 6;

}  // namespace

Partition::Partition(std::span<const glm::uvec3> sample, double max_bucket_size, int max_depth) {
    std::vector<std::uint64_t> codes(sample.size());
    std::ranges::transform(sample, codes.begin(), [](const glm::uvec3& position) {
        return encode_morton(position.x, position.y, position.z);
    });
    hwy::Sorter{}(codes.data(), codes.size(), hwy::SortAscending{});
    split(0, codes, max_bucket_size, 0, std::min(max_depth, RecordLocator::position_bits));
    // Limit the table size so that filling it costs less than the traversals it avoids.
    while (table_depth_ > 0 && (std::size_t{1} << (3 * table_depth_)) > 8 * sample.size()) --table_depth_;
    table_.resize(std::size_t{1} << (3 * table_depth_));
    fill_table(0, glm::uvec3(0), 1U << table_depth_);
}

void Partition::split(std::uint32_t index, std::span<const std::uint64_t> codes, double max_bucket_size, int depth,
                      int max_depth) {
    if (static_cast<double>(codes.size()) <= max_bucket_size || depth >= max_depth) {
        nodes_[index].bucket = bucket_count_++;
        table_depth_ = std::clamp(depth, table_depth_, max_table_depth);
        return;
    }
    const auto first_child = static_cast<std::uint32_t>(nodes_.size());
    nodes_[index].first_child = first_child;
    nodes_.resize(nodes_.size() + 8);
    const int shift = 3 * (RecordLocator::position_bits - 1 - depth);
    for (unsigned octant = 0; octant < 8; ++octant) {
        const auto end =
            std::ranges::partition_point(codes, [&](std::uint64_t code) { return (code >> shift & 7U) <= octant; });
        split(first_child + octant, {codes.begin(), end}, max_bucket_size, depth + 1, max_depth);
        codes = {end, codes.end()};
    }
}

void Partition::fill_table(std::uint32_t index, const glm::uvec3& corner, unsigned size) {
    if (size == 1) {
        table_[(corner.x << table_depth_ | corner.y) << table_depth_ | corner.z] = index;
        return;
    }
    const std::uint32_t first_child = nodes_[index].first_child;
    for (unsigned octant = 0; octant < 8; ++octant) {
        fill_table(first_child == 0 ? index : first_child + octant, corner + decode_octant(octant) * (size / 2),
                   size / 2);
    }
}

// Traverses one level at a time for all points. Per-point traversal would cause branch mispredictions on shuffled
// input.
void Partition::classify(const PositionBuffer<std::int32_t>& positions, std::span<std::uint32_t> buckets) const {
    const TreeNode* const nodes = nodes_.data();
    std::array<std::uint16_t, PositionBuffer<std::int32_t>::capacity> active_indices{};
    std::size_t active_count = 0;
    int shift = RecordLocator::position_bits - table_depth_;
    for (std::size_t i = 0, depth = static_cast<std::size_t>(table_depth_); i < buckets.size(); ++i) {
        const glm::uvec3 table_cell(positions[i] >> shift);
        buckets[i] = table_[(table_cell.x << depth | table_cell.y) << depth | table_cell.z];
        active_indices[active_count] = static_cast<std::uint16_t>(i);
        active_count += nodes[buckets[i]].first_child != 0 ? 1U : 0U;
    }
    while (active_count > 0) {
        --shift;
        for (const std::uint16_t i : std::span(active_indices).first(std::exchange(active_count, 0))) {
            const glm::uvec3 octant_offset(positions[i] >> shift & 1);
            buckets[i] = nodes[buckets[i]].first_child + encode_octant(octant_offset);
            active_indices[active_count] = i;
            active_count += nodes[buckets[i]].first_child != 0 ? 1U : 0U;
        }
    }
    for (std::uint32_t& bucket : buckets) bucket = nodes[bucket].bucket;
}

GroupedRecords::GroupedRecords(std::span<const std::byte> records, std::size_t stride,
                               std::span<const std::uint32_t> bucket_indices, std::uint32_t bucket_count)
    : start_offsets_(bucket_count + 1) {
    // Scan data is spatially coherent, so both passes process ranges of consecutive records with the same bucket.
    const auto for_each_range = [&](const auto& visitor) {
        for (std::size_t first = 0, end = 0; first < bucket_indices.size(); first = end) {
            const std::uint32_t bucket = bucket_indices[first];
            for (++end; end < bucket_indices.size() && bucket_indices[end] == bucket;) ++end;
            visitor(bucket, first * stride, (end - first) * stride);
        }
    };
    for_each_range([&](std::uint32_t bucket, std::size_t, std::size_t size) { start_offsets_[bucket + 1] += size; });
    std::partial_sum(start_offsets_.begin(), start_offsets_.end(), start_offsets_.begin());
    records_ = Bytes::allocate(records.size(), [&](std::span<std::byte> output) {
        std::vector<std::size_t> write_offsets = start_offsets_;
        for_each_range([&, destination = output.data(), source = records.data()](
                           std::uint32_t bucket, std::size_t byte_offset, std::size_t size) {
            copy_record(destination + write_offsets[bucket], source + byte_offset, size);
            write_offsets[bucket] += size;
        });
    });
}

}  // namespace cairn
