#include "octree/index/indexer.h"

#include "octree/index/input_sample.h"
#include "octree/index/overview_sampler.h"
#include "octree/index/position_sampler.h"
#include "octree/index/tree_builder.h"

#include <tbb/task_arena.h>

#include <cmath>

namespace cairn {
namespace {

constexpr std::size_t planning_sample_size = 60'000;
constexpr std::size_t overview_sample_size = 400'000;
constexpr double read_progress_fraction = 0.65;

/// Buckets should fit in the CPU cache, subject to `max_full_bucket_count`.
constexpr double target_bucket_bytes = 8 << 20;
constexpr double max_full_bucket_count = 1024;
constexpr int max_bucket_depth = 11;
constexpr std::size_t total_bucket_budget_bytes = std::size_t{192} << 20U;

/// In edge lengths of the expected cube. A more distant point is a sentinel or invalid, and exceeds the range of any
/// tree.
constexpr double max_outlier_distance = 0x1p38;

struct PointCounts {
    std::uint64_t point_count = 0;
    std::uint64_t inlier_count = 0;
    std::uint64_t out_of_range_count = 0;
    Box inlier_bounds;
    Box outlier_bounds;

    void add(const PointCounts& other) {
        point_count += other.point_count;
        inlier_count += other.inlier_count;
        out_of_range_count += other.out_of_range_count;
        inlier_bounds.expand(other.inlier_bounds);
        outlier_bounds.expand(other.outlier_bounds);
    }
};

/// The first pass: distributes records to the buckets of the expected cube, plus one bucket for outliers.
struct RecordDistributor {
    const RecordLocator& locator;
    const Partition& partition;
    SpillStore& spill;
    PositionSampler& position_sampler;

    PointCounts distribute(std::span<const std::byte> records) const {
        PointCounts counts;
        std::vector<std::uint32_t> buckets(records.size() / locator.get_stride());
        PositionBuffer<double> world_positions;  // NOLINT(*-member-init): filled before it is read.
        PositionBuffer<std::int32_t> positions;  // NOLINT(*-member-init)
        locator.for_each_batch(records,
                               [&](std::size_t first_index, std::span<const std::byte> batch, std::size_t count) {
                                   locator.read_world_positions(batch, world_positions);
                                   locator.quantize_positions({}, world_positions, count, positions);
                                   partition.classify(positions, std::span(buckets).subspan(first_index, count));
                                   count_batch(world_positions, std::span(buckets).subspan(first_index, count), counts);
                                   sample_batch(world_positions, std::span(buckets).subspan(first_index, count));
                               });
        spill.add(records, buckets);
        return counts;
    }

    void sample_batch(const PositionBuffer<double>& world_positions, std::span<const std::uint32_t> buckets) const {
        const auto& [x, y, z] = world_positions.axes;
        const std::uint32_t discard_bucket = spill.get_discard_bucket();
        for (std::size_t i = 0; i < buckets.size(); ++i) {
            if (buckets[i] != discard_bucket) position_sampler.add_position(x[i], y[i], z[i]);
        }
    }

    /// Updates `counts`, and reassigns `buckets` for points outside the expected cube.
    void count_batch(const PositionBuffer<double>& world_positions, std::span<std::uint32_t> buckets,
                     PointCounts& counts) const {
        Box bounds;
        double coordinate_sum = 0;
        for (std::size_t i = 0; i < buckets.size(); ++i) {
            bounds.expand(world_positions[i]);
            coordinate_sum += world_positions[i].x + world_positions[i].y + world_positions[i].z;
        }
        if (std::isfinite(coordinate_sum) && Cell{}.contains(locator.from_world(bounds.min)) &&
            Cell{}.contains(locator.from_world(bounds.max))) {
            counts.add({buckets.size(), buckets.size(), 0, bounds, {}});
            return;
        }
        for (std::size_t i = 0; i < buckets.size(); ++i) {
            const glm::dvec3 point = locator.from_world(world_positions[i]);
            if (!Cell{glm::dvec3(-max_outlier_distance), 2 * max_outlier_distance}.contains(point)) {
                buckets[i] = spill.get_discard_bucket();
                counts.out_of_range_count += is_finite(world_positions[i]) ? 1U : 0U;
                continue;
            }
            ++counts.point_count;
            (Cell{}.contains(point) ? counts.inlier_bounds : counts.outlier_bounds).expand(world_positions[i]);
            if (Cell{}.contains(point)) {
                ++counts.inlier_count;
            } else {
                buckets[i] = partition.get_bucket_count();
            }
        }
    }
};

/// Returns the maximum subdivision depth that double precision supports at the coordinates of `cube`.
int compute_max_precise_depth(const Box& cube) {
    const glm::dvec3 relative_size = cube.size() / glm::max(glm::abs(cube.min), glm::abs(cube.max));
    return std::max(40 + std::ilogb(std::min({relative_size.x, relative_size.y, relative_size.z})), 0);
}

Partition plan_buckets(const InputSample& sample, const RecordLocator& locator, const PointReader& reader,
                       std::size_t max_bucket_bytes) {
    std::vector<glm::uvec3> positions;
    for (const glm::dvec3& position : sample.positions) {
        const glm::dvec3 point = locator.from_world(position);
        if (Cell{}.contains(point)) positions.emplace_back(point * double{1 << RecordLocator::position_bits});
    }
    const auto total_bytes =
        static_cast<double>(reader.get_description().estimated_point_count * locator.get_stride() + 1);
    const double target_bytes = std::min(target_bucket_bytes, static_cast<double>(max_bucket_bytes) / 2);
    const double bucket_fraction = std::max(target_bytes / total_bytes, 1 / max_full_bucket_count);
    return {positions, std::max(bucket_fraction * static_cast<double>(positions.size()), 8.0),
            std::min(max_bucket_depth, compute_max_precise_depth(locator.to_world({})))};
}

/// Doubles the expected cube until it contains `outlier_bounds`.
Cell compute_root_cell(const Box& outlier_bounds, const RecordLocator& locator) {
    Cell root;
    if (outlier_bounds.empty()) return root;
    const Box box{locator.from_world(outlier_bounds.min), locator.from_world(outlier_bounds.max)};
    while (!root.contains(box.min) || !root.contains(box.max)) {
        root.corner -= glm::dvec3(glm::lessThan(box.min, root.corner)) * root.size;
        root.size *= 2;
    }
    return root;
}

}  // namespace

std::uint64_t estimate_peak_disk_bytes(const PointReader& reader) {
    const std::uint64_t input_bytes = reader.get_description().estimated_point_count * reader.get_layout().stride;
    return input_bytes + std::min(input_bytes, SpillStore::hole_punch_threshold_bytes + input_bytes / 4);
}

OctreeIndex build_index(const PointReader& reader, NodeWriter& writer, const IndexOptions& options,
                        const TaskContext& task) {
    // Limit the overview sample to a negligible fraction of the total work.
    const std::size_t overview_point_count = std::clamp<std::size_t>(
        reader.get_description().estimated_point_count / 64, planning_sample_size, overview_sample_size);
    const InputSample sample =
        sample_input(reader, options.on_overview ? overview_point_count : planning_sample_size, task);
    std::optional<OverviewSampler> overview;
    if (options.on_overview) overview.emplace(reader, sample.records, options.on_overview);

    const auto thread_count = static_cast<std::size_t>(tbb::this_task_arena::max_concurrency());
    const std::size_t max_bucket_bytes =
        options.max_bucket_bytes > 0 ? options.max_bucket_bytes
                                     : std::max(total_bucket_budget_bytes / thread_count, std::size_t{16} << 20U);
    const RecordLocator locator(reader.get_layout(), compute_expected_cube(sample, reader.get_info()));
    const Partition partition = plan_buckets(sample, locator, reader, max_bucket_bytes);
    SpillStore spill(partition.get_bucket_count() + 1, locator.get_stride(), options.spill_directory);

    OctreeIndex index{{reader.get_info(), {}, 0, {}, true}, reader.get_layout(), {}};
    TreeInfo& info = index.info;
    std::mutex mutex;
    PointCounts total_counts;
    PositionSampler position_sampler(reader.get_description().estimated_point_count);
    const auto distribute_records = [&](std::span<const std::byte> records) {
        const PointCounts counts = RecordDistributor{locator, partition, spill, position_sampler}.distribute(records);
        if (overview) overview->add(records);
        const std::scoped_lock lock(mutex);
        total_counts.add(counts);
    };
    info.diagnostics = read_all_records(reader, distribute_records, task.make_subtask(0, read_progress_fraction));
    if (overview) overview->finish();
    overview.reset();
    if (total_counts.out_of_range_count > 0) {
        info.diagnostics.push_back({DiagnosticCode::corrupt_data,
                                    fmt::format("discarded {} points with out-of-range coordinates (more than {:.2g} "
                                                "times the extent of the data away)",
                                                total_counts.out_of_range_count, max_outlier_distance),
                                    info.name});
    }

    const Cell root = compute_root_cell(total_counts.outlier_bounds, locator);
    info.point_count = total_counts.point_count;
    info.bounds = total_counts.inlier_bounds;
    info.bounds.expand(total_counts.outlier_bounds);
    info.cube = locator.to_world(root);
    info.spacing = info.cube.get_max_edge_length() / node_resolution;
    // If the sample covered only part of the input, the points outside the expected cube are not outliers.
    info.inlier_bounds = root.size > 4 && total_counts.inlier_count > total_counts.point_count / 3 * 2
                             ? total_counts.inlier_bounds
                             : info.bounds;
    info.dense_outline = compute_dense_outline(position_sampler.get_sample(),
                                               info.coordinate_system.get_axis_scale(info.get_inlier_center()));
    writer.begin(info);

    const int max_depth = std::min(compute_max_precise_depth(locator.to_world({})),
                                   static_cast<int>(NodeKey::max_level) - std::ilogb(root.size));
    const TreeBuilder::Options builder_options{
        root, max_depth, max_bucket_bytes, total_counts.point_count * locator.get_stride(), options.spill_directory};
    index.nodes = TreeBuilder(locator, builder_options, writer, task.make_subtask(read_progress_fraction, 1))
                      .build(partition, spill);
    return index;
}

}  // namespace cairn
