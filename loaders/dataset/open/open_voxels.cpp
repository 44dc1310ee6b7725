#include "loaders/dataset/open/open_voxels.h"

#include "loaders/formats/voxels/cvox/cvox.h"
#include "octree/volume/index/voxelize.h"

namespace cairn {
namespace {

/// Voxel formats have high compression ratios, so indexing a larger file takes noticeable time.
constexpr std::uint64_t max_in_memory_file_bytes = std::uint64_t{2} << 20U;

/// Fraction of the progress bar assigned to voxelization.
constexpr double voxelize_progress_fraction = 0.5;

bool is_too_large_for_memory(const Dataset& dataset) {
    std::uint64_t total_bytes = 0;
    for (const RawFile& file : dataset.files) total_bytes += file.input->size();
    for (const RawFile& file : dataset.voxel_files) total_bytes += file.input->size();
    return total_bytes > max_in_memory_file_bytes || !dataset.trees.empty();
}

VoxelReader open_voxel_files(const Dataset& dataset, const ReadOptions& options, const TaskContext& task) {
    const RawFile& first_file = dataset.voxel_files.front();
    return call_with_source(first_file.name, [&] {
        return std::get<RawVoxelsOpener>(first_file.format->open).read({dataset.voxel_files, options, task});
    });
}

VoxelSourcePtr index_in_memory(const PyramidFactory& make_pyramid) {
    FileHandle memory_file = FileHandle::create_temporary({});
    write_cvox(make_pyramid, memory_file, 0);
    return open_cached_cvox(std::move(memory_file), [] {}).source;
}

}  // namespace

bool produces_voxels(const Dataset& dataset, const ReadOptions& options) {
    return dataset.has_voxels() || options.voxel_size > 0;
}

VoxelReader open_voxel_reader(const Dataset& dataset, const ReadOptions& options, const TaskContext& task) {
    if (!dataset.has_voxels()) {
        const PointReaderPtr point_reader = open_point_reader(dataset, options, task);
        return call_with_source(dataset.name, [&] {
            return voxelize_points(*point_reader, options.voxel_size, options.temporary_directory, task);
        });
    }
    VoxelReader reader = open_voxel_files(dataset, options, task);
    reader.cloud.name = dataset.name;
    reader.cloud.diagnostics.insert(reader.cloud.diagnostics.begin(), dataset.diagnostics.begin(),
                                    dataset.diagnostics.end());
    if (reader.chunk_count == 0 && !reader.cloud.diagnostics.empty())
        throw_diagnostic(reader.cloud.diagnostics.front());
    return reader;
}

Pyramid index_voxels(const Dataset& dataset, const ReadOptions& options, const BrickWriter& write_brick,
                     const TaskContext& task, const VoxelOverviewCallback& on_overview) {
    const double progress_split = dataset.has_voxels() ? 0 : voxelize_progress_fraction;
    task.report_progress(0);
    const VoxelReader reader = open_voxel_reader(dataset, options, task.make_subtask(0, progress_split));
    try {
        return build_pyramid(reader, write_brick, task.make_subtask(progress_split, 1), on_overview);
    } catch (const Error& error) {
        throw_indexing_error(dataset, error);
    }
}

VoxelSourcePtr open_voxel_tree(const Dataset& dataset, const LoadOptions& options, const TaskContext& task,
                               const std::function<void(TreeSourcePtr)>& on_overview) {
    if (!dataset.voxel_trees.empty()) return dataset.voxel_trees.front();
    const std::optional<CacheKey> key = make_cache_key(dataset, options.read_options);
    if (VoxelSourcePtr cached_tree = key ? options.cache.find_voxels(*key) : nullptr) return cached_tree;

    const auto publish_overview = [&](VoxelReader coarse_reader) {
        coarse_reader.cloud.name = dataset.name;
        on_overview(index_in_memory([&](const BrickWriter& write_brick) {
            return build_pyramid(coarse_reader, write_brick, {task.stop_token});
        }));
    };
    const PyramidFactory make_pyramid = [&](const BrickWriter& write_brick) {
        return index_voxels(
            dataset, options.read_options, write_brick, task,
            on_overview && is_too_large_for_memory(dataset) ? publish_overview : VoxelOverviewCallback{});
    };
    if (!is_too_large_for_memory(dataset)) return index_in_memory(make_pyramid);
    return options.cache.build_voxels(make_pyramid, key, [&] { return !dataset.has_failed_reads(); });
}

}  // namespace cairn
