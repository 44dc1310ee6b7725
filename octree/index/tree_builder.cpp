#include "octree/index/tree_builder.h"

#include "octree/points/point_block.h"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <cmath>

namespace cairn {
namespace {

constexpr std::size_t max_leaf_point_count = 40'000;
constexpr std::size_t sampling_step = 61;

/// Positions are rendered with 29 bits per node edge. Inliers promoted to a cell larger than this would show
/// quantization error.
constexpr double max_inlier_cell_size = 4096;

Bytes concatenate_chunks(std::span<const Bytes> chunks) {
    std::size_t size = 0;
    for (const Bytes& chunk : chunks) size += chunk.size();
    return Bytes::allocate(size, [&](std::span<std::byte> output) {
        auto end = output.begin();
        for (const Bytes& chunk : chunks) end = std::ranges::copy(chunk.as_span(), end).out;
    });
}

}  // namespace

TreeBuilder::TreeBuilder(RecordLocator locator, Options options, NodeWriter& writer, TaskContext task)
    : locator_(std::move(locator)), options_(std::move(options)), writer_(&writer), task_(std::move(task)) {}

std::vector<NodeRecord> TreeBuilder::build(const Partition& partition, const SpillStore& spill) {
    build_root_with_outliers(spill, partition.get_bucket_count(), [&] {
        return build_partition_node({}, partition, 0, [&](const Cell& cell, std::uint32_t bucket) {
            return build_spilled_bucket(cell, spill, bucket);
        });
    });
    return std::move(nodes_);
}

// The root may be larger than the expected cube. Each cell on the path from the root to the expected cube has seven
// octants of outliers.
Bytes TreeBuilder::build_root_with_outliers(const SpillStore& spill, std::uint32_t bucket,
                                            const std::function<Bytes()>& build_expected_cube) {
    constexpr glm::dvec3 expected_cube_center(0.5);
    std::vector<Cell> path;
    for (Cell cell = options_.root; cell.size > 1; cell = cell.get_child(cell.get_octant(expected_cube_center)))
        path.push_back(cell);
    if (path.empty()) return build_expected_cube();

    SpillStore outlier_store(static_cast<std::uint32_t>(8 * path.size()), locator_.get_stride(),
                             options_.spill_directory);
    tbb::parallel_for(std::size_t{0}, spill.get_chunk_count(bucket), [&](std::size_t chunk_index) {
        task_.throw_if_cancelled();
        const Bytes records = spill.read_chunk(bucket, chunk_index);
        std::vector<std::uint32_t> buckets;
        PositionBuffer<double> world_positions;  // NOLINT(*-member-init): filled before it is read.
        locator_.for_each_batch(records.as_span(),
                                [&](std::size_t, std::span<const std::byte> batch, std::size_t record_count) {
                                    locator_.read_world_positions(batch, world_positions);
                                    for (std::size_t i = 0; i < record_count; ++i) {
                                        const glm::dvec3 point = locator_.from_world(world_positions[i]);
                                        std::uint32_t depth = 0;
                                        while (depth + 1 < path.size() && path[depth + 1].contains(point)) ++depth;
                                        buckets.push_back(8 * depth + path[depth].get_octant(point));
                                    }
                                });
        outlier_store.add(records.as_span(), buckets);
    });

    Bytes promoted_records = build_expected_cube();
    for (auto depth = static_cast<std::uint32_t>(path.size()); depth-- > 0;) {
        const Cell& cell = path[depth];
        promoted_records = build_parent_node(cell, [&](unsigned octant) {
            return octant == cell.get_octant(expected_cube_center)
                       ? promoted_records
                       : build_spilled_bucket(cell.get_child(octant), outlier_store, 8 * depth + octant);
        });
    }
    return promoted_records;
}

Bytes TreeBuilder::build_partition_node(const Cell& cell, const Partition& partition, std::uint32_t node_index,
                                        const BucketBuilder& build_bucket) {
    const auto [first_child, bucket] = partition.get_node(node_index);
    if (first_child == 0) return build_bucket(cell, bucket);
    return build_parent_node(cell, [&, first_child_index = first_child](unsigned octant) {
        return build_partition_node(cell.get_child(octant), partition, first_child_index + octant, build_bucket);
    });
}

Bytes TreeBuilder::build_spilled_bucket(const Cell& cell, const SpillStore& spill, std::uint32_t bucket) {
    const std::uint64_t size_bytes = spill.get_bucket_bytes(bucket);
    const std::uint64_t record_count = size_bytes / locator_.get_stride();
    if (get_remaining_depth(cell) <= 0 &&
        (record_count > PointBlock::max_point_count || size_bytes > max_payload_bytes)) {
        throw_error(DiagnosticCode::limit_exceeded,
                    "{} points ({} bytes) lie at one position (maximum {} points and {} bytes)", record_count,
                    size_bytes, PointBlock::max_point_count, max_payload_bytes);
    }
    if (size_bytes <= options_.max_bucket_bytes || record_count <= max_leaf_point_count ||
        get_remaining_depth(cell) <= 0) {
        // Isolation prevents a waiting thread from stealing another bucket, which would make memory usage unbounded.
        return tbb::this_task_arena::isolate(
            [&] { return build_subtree_in_memory(cell, spill.consume_bucket(bucket)); });
    }

    // The bucket exceeds `max_bucket_bytes` because its size was underestimated, so repartition it.
    const std::size_t step = record_count / 100'000 + 1;
    std::vector<glm::uvec3> sample;
    for (std::size_t chunk_index = 0; chunk_index < spill.get_chunk_count(bucket); ++chunk_index) {
        task_.throw_if_cancelled();
        append_sample_positions(sample, cell, spill.read_chunk(bucket, chunk_index), step);
    }
    const double bucket_fraction =
        std::max(static_cast<double>(options_.max_bucket_bytes) / 4 / static_cast<double>(size_bytes), 1.0 / 256);
    const Partition partition(sample, static_cast<double>(sample.size()) * bucket_fraction, get_remaining_depth(cell));
    SpillStore repartitioned_store(partition.get_bucket_count(), locator_.get_stride(), options_.spill_directory);
    tbb::parallel_for(std::size_t{0}, spill.get_chunk_count(bucket), [&](std::size_t chunk_index) {
        task_.throw_if_cancelled();
        const Bytes records = spill.read_chunk(bucket, chunk_index);
        repartitioned_store.add(records.as_span(), classify(cell, partition, records));
    });
    return build_partition_node(cell, partition, 0, [&](const Cell& subcell, std::uint32_t index) {
        return build_spilled_bucket(subcell, repartitioned_store, index);
    });
}

Bytes TreeBuilder::build_subtree_in_memory(const Cell& cell, Bytes records) {
    // Allow 25% over `max_leaf_point_count`, so that sampling error does not cause another split.
    const std::size_t record_count = records.size() / locator_.get_stride();
    if (record_count <= max_leaf_point_count * 5 / 4 || get_remaining_depth(cell) <= 0)
        return finish_node(cell, records);

    std::vector<glm::uvec3> sample;
    append_sample_positions(sample, cell, records, sampling_step);
    const Partition partition(sample, double{max_leaf_point_count} / sampling_step, get_remaining_depth(cell));
    const GroupedRecords groups(records.as_span(), locator_.get_stride(), classify(cell, partition, records),
                                partition.get_bucket_count());
    records = {};
    return build_partition_node(cell, partition, 0, [&](const Cell& subcell, std::uint32_t index) {
        return build_subtree_in_memory(subcell, groups[index]);
    });
}

Bytes TreeBuilder::build_parent_node(const Cell& cell, const std::function<Bytes(unsigned octant)>& build_child) {
    std::array<Bytes, 8> promoted_records;
    tbb::parallel_for(0U, 8U, [&](unsigned octant) { promoted_records[octant] = build_child(octant); });
    return finish_node(cell, concatenate_chunks(promoted_records));
}

Bytes TreeBuilder::finish_node(const Cell& cell, const Bytes& records) {
    if (records.empty()) return {};
    const bool should_retain_all =
        cell == options_.root || (cell.size == max_inlier_cell_size && cell.contains(glm::dvec3(0.5)));
    const NodeSampler::SplitResult split_result = should_retain_all
                                                      ? NodeSampler::SplitResult{records, {}}
                                                      : samplers_.local().split_records(locator_, cell, records);
    if (split_result.retained.empty()) return split_result.promoted;

    const NodeKey key{static_cast<std::uint32_t>(std::ilogb(options_.root.size / cell.size)),
                      (cell.corner - options_.root.corner) / cell.size};
    const ByteRange range = writer_->write(split_result.retained);
    const std::scoped_lock lock(mutex_);
    nodes_.push_back({.key = key,
                      .count = split_result.retained.size() / locator_.get_stride(),
                      .has_content = true,
                      .range = range});
    written_bytes_ += split_result.retained.size();
    task_.report_progress(static_cast<double>(written_bytes_) / static_cast<double>(options_.total_bytes));
    return split_result.promoted;
}

int TreeBuilder::get_remaining_depth(const Cell& cell) const {
    return options_.max_depth + std::ilogb(cell.size);
}

std::vector<std::uint32_t> TreeBuilder::classify(const Cell& cell, const Partition& partition,
                                                 const Bytes& records) const {
    std::vector<std::uint32_t> buckets(records.size() / locator_.get_stride());
    locator_.for_each_position_batch(
        cell, records.as_span(), [&](std::size_t first_index, const auto& positions, std::size_t record_count) {
            partition.classify(positions, std::span(buckets).subspan(first_index, record_count));
        });
    return buckets;
}

void TreeBuilder::append_sample_positions(std::vector<glm::uvec3>& sample, const Cell& cell, const Bytes& records,
                                          std::size_t step) const {
    const std::size_t stride = locator_.get_stride();
    std::vector<std::byte> sampled_records;
    for (std::size_t byte_offset = 0; byte_offset < records.size(); byte_offset += step * stride) {
        sampled_records.insert(sampled_records.end(), records.data() + byte_offset,
                               records.data() + byte_offset + stride);
    }
    locator_.for_each_position_batch(cell, sampled_records,
                                     [&](std::size_t, const auto& positions, std::size_t record_count) {
                                         for (std::size_t i = 0; i < record_count; ++i)
                                             sample.emplace_back(positions[i]);
                                     });
}

}  // namespace cairn
