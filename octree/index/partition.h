#pragma once

#include "octree/index/cell.h"

#include <vector>

namespace cairn {

/// Divides a cell into buckets with similar point counts. The buckets are the leaves of a small octree built from a
/// sample.
class Partition {
public:
    struct TreeNode {
        std::uint32_t first_child = 0;  ///< Index of the first of eight consecutive children, or 0 for a leaf.
        std::uint32_t bucket = 0;
    };

    /// Splits every cell that contains more than `max_bucket_size` positions of `sample`, down to `max_depth` levels.
    Partition(std::span<const glm::uvec3> sample, double max_bucket_size, int max_depth);

    /// Node 0 is the root.
    const TreeNode& get_node(std::uint32_t index) const { return nodes_[index]; }
    std::uint32_t get_bucket_count() const { return bucket_count_; }

    /// Writes the bucket index of each of the first `buckets.size()` positions to `buckets`.
    void classify(const PositionBuffer<std::int32_t>& positions, std::span<std::uint32_t> buckets) const;

private:
    void split(std::uint32_t index, std::span<const std::uint64_t> codes, double max_bucket_size, int depth,
               int max_depth);
    void fill_table(std::uint32_t index, const glm::uvec3& corner, unsigned size);

    std::vector<TreeNode> nodes_{1};
    std::uint32_t bucket_count_ = 0;
    /// `table_` is a dense lookup grid for this many top levels, which avoids tree traversal for most points.
    int table_depth_ = 0;
    std::vector<std::uint32_t> table_;  ///< Indices into `nodes_`.
};

/// Records stably sorted by bucket index.
class GroupedRecords {
public:
    GroupedRecords(std::span<const std::byte> records, std::size_t stride,
                   std::span<const std::uint32_t> bucket_indices, std::uint32_t bucket_count);

    Bytes operator[](std::uint32_t bucket) const {
        return records_.slice(start_offsets_[bucket], start_offsets_[bucket + 1] - start_offsets_[bucket]);
    }

private:
    std::vector<std::size_t> start_offsets_;
    Bytes records_;
};

}  // namespace cairn
