#pragma once

#include "octree/index/indexer.h"
#include "octree/index/node_sampler.h"
#include "octree/index/spill_store.h"

#include <tbb/enumerable_thread_specific.h>

namespace cairn {

/// The second pass of the indexer. Builds subtrees bottom-up. Each `build_` method writes its nodes and returns the
/// records promoted to the parent node.
class TreeBuilder {
public:
    struct Options {
        Cell root;
        int max_depth = 0;  ///< In levels below the expected cube.
        std::size_t max_bucket_bytes = 0;
        std::uint64_t total_bytes = 0;
        std::filesystem::path spill_directory;
    };

    TreeBuilder(RecordLocator locator, Options options, NodeWriter& writer, TaskContext task);

    /// `spill` contains the buckets of `partition`, which cover the expected cube, followed by one bucket for outliers.
    std::vector<NodeRecord> build(const Partition& partition, const SpillStore& spill);

private:
    using BucketBuilder = std::function<Bytes(const Cell& cell, std::uint32_t bucket)>;

    Bytes build_root_with_outliers(const SpillStore& spill, std::uint32_t bucket,
                                   const std::function<Bytes()>& build_expected_cube);
    Bytes build_partition_node(const Cell& cell, const Partition& partition, std::uint32_t node_index,
                               const BucketBuilder& build_bucket);
    Bytes build_spilled_bucket(const Cell& cell, const SpillStore& spill, std::uint32_t bucket);
    Bytes build_subtree_in_memory(const Cell& cell, Bytes records);
    Bytes build_parent_node(const Cell& cell, const std::function<Bytes(unsigned octant)>& build_child);
    Bytes finish_node(const Cell& cell, const Bytes& records);

    int get_remaining_depth(const Cell& cell) const;
    std::vector<std::uint32_t> classify(const Cell& cell, const Partition& partition, const Bytes& records) const;
    void append_sample_positions(std::vector<glm::uvec3>& sample, const Cell& cell, const Bytes& records,
                                 std::size_t step) const;

    RecordLocator locator_;
    Options options_;
    NodeWriter* writer_;
    TaskContext task_;
    tbb::enumerable_thread_specific<NodeSampler> samplers_;
    std::mutex mutex_;
    std::vector<NodeRecord> nodes_;
    std::uint64_t written_bytes_ = 0;
};

}  // namespace cairn
