#include "octree/volume/voxel_reader.h"

#include "octree/volume/voxel_totals.h"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <mutex>

namespace cairn {

VoxelReader make_in_memory_reader(std::string format, VolumeStyle style, VoxelChunk chunk) {
    const VoxelBox occupied_bounds = std::visit(
        [](const auto& tree) { return compute_occupied_box(tree, VoxelBox::make_unbounded()); }, chunk.voxels);
    if (!chunk.core.contains(occupied_bounds)) {
        const Coord distance = glm::max(occupied_bounds.max, -(occupied_bounds.min + 1));
        throw_error(DiagnosticCode::limit_exceeded, "voxels lie up to {} from the origin (maximum {})",
                    std::max({distance.x, distance.y, distance.z}), max_voxel_coord);
    }
    const auto take_chunk = [shared_chunk = std::make_shared<VoxelChunk>(std::move(chunk))](std::size_t) {
        return std::move(*shared_chunk);
    };
    CloudInfo cloud;
    cloud.format = std::move(format);
    return {std::move(cloud), std::move(style), 1, take_chunk};
}

Diagnostics read_voxel_chunks(const VoxelReader& reader, const std::function<void(const VoxelChunk&)>& sink,
                              const TaskContext& task) {
    std::mutex mutex;
    Diagnostics diagnostics = reader.cloud.diagnostics;
    std::size_t completed_count = 0;
    task.report_progress(0);
    tbb::parallel_for(std::size_t{0}, reader.chunk_count, [&](std::size_t chunk_index) {
        // Isolation prevents a waiting thread from stealing another chunk, which would make memory use unbounded.
        tbb::this_task_arena::isolate([&] {
            task.throw_if_cancelled();
            const VoxelChunk chunk = reader.read_chunk(chunk_index);
            sink(chunk);
            const std::scoped_lock lock(mutex);
            diagnostics.insert(diagnostics.end(), chunk.diagnostics.begin(), chunk.diagnostics.end());
            task.report_progress(static_cast<double>(++completed_count) / static_cast<double>(reader.chunk_count));
        });
    });
    std::ranges::sort(diagnostics);
    return diagnostics;
}

VoxelScanResult scan_voxels(const VoxelReader& reader) {
    std::mutex mutex;
    VoxelScanResult result;
    const auto accumulate_chunk = [&](const VoxelChunk& chunk) {
        const VoxelTotals totals = std::visit(
            [&](const auto& tree) { return compute_voxel_totals(tree, chunk.core, reader.style.kind); }, chunk.voxels);
        const std::scoped_lock lock(mutex);
        result.totals.add(totals);
    };
    result.diagnostics = read_voxel_chunks(reader, accumulate_chunk, {});
    return result;
}

}  // namespace cairn
