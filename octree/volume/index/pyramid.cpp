#include "octree/volume/index/pyramid.h"

#include "octree/core/octant.h"
#include "octree/volume/index/downsample.h"
#include "octree/volume/index/outline_builder.h"
#include "octree/volume/voxel_totals.h"

#include <glm/ext/matrix_transform.hpp>
#include <tbb/parallel_for_each.h>

#include <mutex>
#include <unordered_map>

namespace cairn {
namespace {

/// Finer levels are built from a single chunk: their nodes lie within its core, and their halos within its margin.
constexpr int first_shared_level = 4;
static_assert(brick_edge << (first_shared_level - 1) == VoxelChunk::edge_length &&
              1 << first_shared_level == VoxelChunk::margin);

/// A few bytes of input can describe a tile that requires millions of nodes.
constexpr std::uint64_t max_tile_node_count = 65'536;

/// Maps the corner of each node of one level to its child mask.
using LevelNodes = std::unordered_map<Coord, std::uint8_t, CoordHash>;

struct WrittenNode {
    int level = 0;
    Coord corner{};
    ByteRange range;
};

class PyramidBuilder {
public:
    PyramidBuilder(const VolumeStyle& style, const BrickWriter& write_brick, const TaskContext& task)
        : volume_{style, {}}, write_brick_(&write_brick), task_(&task) {}

    /// Thread-safe.
    template <typename Tree>
    void add_chunk(const Tree& finest_tree, const VoxelBox& core) {
        LevelNodes nodes;
        Tree coarse_tree;
        for (int level = 0; level < first_shared_level; ++level) {
            const Tree& tree = level == 0 ? finest_tree : coarse_tree;
            nodes = write_level(tree, core.to_coarse_grid(Coord(level)), level, Coord(0), nodes);
            coarse_tree = downsample_tree(tree, volume_.kind, level, volume_.band_width);
        }
        const VoxelTotals totals = compute_voxel_totals(finest_tree, core, volume_.kind);
        const std::scoped_lock lock(mutex_);
        volume_.totals.add(totals);
        content_bounds_.expand(compute_occupied_box(finest_tree, core));
        shared_child_nodes_.merge(nodes);
        copy_voxels(coarse_tree, core.to_coarse_grid(Coord(first_shared_level)), shared_tree_, Coord(0));
        shared_unpacked_bytes_ += coarse_tree.get_memory_bytes();
        if (shared_unpacked_bytes_ > shared_packed_bytes_) pack_shared_tree();
    }

    /// Thread-safe.
    VoxelReader create_overview() {
        VolumeStyle style = static_cast<const VolumeStyle&>(volume_);
        style.transform = glm::scale(style.transform, glm::dvec3(1 << first_shared_level));
        VolumeTree tree_copy;
        const std::scoped_lock lock(mutex_);
        copy_voxels(shared_tree_, VoxelBox::make_unbounded(), tree_copy, Coord(0));
        return make_in_memory_reader({}, std::move(style), {std::move(tree_copy)});
    }

    Pyramid finish() {
        volume_.fit_root(content_bounds_, VoxelChunk::edge_length);
        pack_shared_tree();
        LevelNodes nodes = std::move(shared_child_nodes_);
        for (int level = first_shared_level; level <= volume_.depth; ++level) {
            nodes = write_level(shared_tree_, VoxelBox::make_unbounded(), level, volume_.origin, nodes);
            shared_tree_ = downsample_tree(shared_tree_, volume_.kind, level, volume_.band_width);
        }
        Pyramid pyramid{{}, volume_, {}};
        for (const auto& [level, corner, range] : written_nodes_) {
            pyramid.nodes.push_back({.key = volume_.get_node_key(level, corner), .has_content = true, .range = range});
        }
        return pyramid;
    }

private:
    void pack_shared_tree() {
        shared_tree_.prune();
        shared_packed_bytes_ = shared_tree_.get_memory_bytes();
        shared_unpacked_bytes_ = 0;
    }

    /// Returns the nodes that have children in `child_nodes`, or detail that the next coarser level lacks.
    template <typename Tree>
    LevelNodes find_required_nodes(const Tree& tree, const VoxelBox& box, int level, const Coord& origin,
                                   const LevelNodes& child_nodes) const {
        const Coord level_origin = origin >> level;
        const auto get_node_corner = [&](const Coord& voxel) {
            return ((voxel - level_origin) & -brick_edge) + level_origin;
        };
        LevelNodes nodes;
        for (const auto& [child, unused] : child_nodes) {
            const Coord octant_bits = ((child >> 1) - get_node_corner(child >> 1)) / octant_edge_voxels;
            nodes[get_node_corner(child >> 1)] |= static_cast<std::uint8_t>(1U << encode_octant(octant_bits));
        }
        const auto require_node = [&](const Coord& voxel, Voxel) { nodes.try_emplace(get_node_corner(voxel)); };
        const auto on_leaf = [&](const Coord& corner, const Tree::Leaf& leaf) {
            if (get_node_corner(corner) == get_node_corner(corner + Tree::Leaf::span - 1))
                return require_node(corner, 0);
            leaf.for_each([&](unsigned slot, Voxel value) {
                require_node(corner + Tree::Leaf::Shape::get_slot_coord(slot), value);
            });
        };
        std::uint64_t tile_node_count = 0;
        const auto on_tile = [&](const VoxelBox& tile, Voxel value) {
            // Only level 0 of a surface stores distances.
            if (level > 0 || volume_.kind != VolumeKind::surface || value == interior_sentinel) return;
            const VoxelBox cells = tile.intersect(box).to_coarse_grid(Coord(std::countr_zero(unsigned{brick_edge})));
            tile_node_count += cells.get_voxel_count();
            if (tile_node_count > max_tile_node_count) {
                throw_error(DiagnosticCode::limit_exceeded,
                            "the uniform regions of the level set exceed the maximum of {} voxels",
                            max_tile_node_count * Brick::core.get_voxel_count());
            }
            cells.for_each([&](const Coord& cell) { require_node(cell * brick_edge, value); });
        };
        tree.visit(box, on_tile, on_leaf);
        if (level >= first_shared_level && level == volume_.depth) nodes.try_emplace(level_origin);
        return nodes;
    }

    template <typename Tree>
    LevelNodes write_level(const Tree& tree, const VoxelBox& box, int level, const Coord& origin,
                           const LevelNodes& child_nodes) {
        LevelNodes nodes = find_required_nodes(tree, box, level, origin, child_nodes);
        const std::vector<std::pair<Coord, std::uint8_t>> node_list(nodes.begin(), nodes.end());
        tbb::parallel_for_each(node_list, [&](const auto& node) {
            task_->throw_if_cancelled();
            Brick brick{{}, node.second};
            copy_voxels(tree, Brick::padded_bounds.with_offset(node.first), brick.voxels, -node.first);
            brick.voxels.prune();
            const ByteRange range = (*write_brick_)(brick, volume_.kind, level);
            const std::scoped_lock lock(mutex_);
            written_nodes_.push_back({level, node.first, range});
        });
        return nodes;
    }

    VolumeInfo volume_;
    const BrickWriter* write_brick_;
    const TaskContext* task_;
    std::mutex mutex_;
    std::vector<WrittenNode> written_nodes_;
    VoxelBox content_bounds_;
    LevelNodes shared_child_nodes_;
    VolumeTree shared_tree_;
    std::size_t shared_packed_bytes_ = 0;  ///< Determines when `shared_tree_` is packed again.
    std::size_t shared_unpacked_bytes_ = 0;
};

}  // namespace

Pyramid build_pyramid(const VoxelReader& reader, const BrickWriter& write_brick, const TaskContext& task,
                      const VoxelOverviewCallback& on_overview) {
    check_transform(reader.style.transform);
    PyramidBuilder builder(reader.style, write_brick, task);
    OutlineBuilder outline_builder;
    std::mutex mutex;
    std::size_t completed_count = 0;
    std::size_t next_overview_count = 1;
    const auto process_chunk = [&](const VoxelChunk& chunk) {
        OutlineBuilder chunk_outline;
        chunk_outline.add(chunk);
        std::visit([&](const auto& tree) { builder.add_chunk(tree, chunk.core); }, chunk.voxels);
        const std::scoped_lock lock(mutex);
        outline_builder.add(chunk_outline.get_corners());
        ++completed_count;
        if (completed_count < next_overview_count || completed_count + 2 > reader.chunk_count || !on_overview) return;
        // Geometric growth keeps the total cost at a few times the last overview.
        next_overview_count += next_overview_count / 4 + 1;
        VoxelReader coarse_reader = builder.create_overview();
        coarse_reader.cloud.coordinate_system = reader.cloud.coordinate_system;
        on_overview(coarse_reader);
    };
    Diagnostics diagnostics = read_voxel_chunks(reader, process_chunk, task);
    Pyramid pyramid = builder.finish();
    pyramid.volume.outline = outline_builder.get_corners();
    pyramid.cloud = reader.cloud;
    pyramid.cloud.diagnostics = std::move(diagnostics);
    return pyramid;
}

Pyramid copy_pyramid(const VoxelSource& source, const BrickWriter& write_brick, const TaskContext& task) {
    Pyramid pyramid{static_cast<const CloudInfo&>(source.get_info()), source.get_volume(), {}};
    std::mutex mutex;
    VoxelTotals totals;
    std::exception_ptr write_error;
    std::stop_source stop_source;
    const std::stop_callback stop_forwarder(task.stop_token, [&] { stop_source.request_stop(); });
    const auto copy_brick = [&](const NodeKey& key, const Brick& brick) {
        try {
            const ByteRange range = write_brick(brick, source.get_volume().kind, source.get_volume().get_level(key));
            const VoxelTotals brick_totals = compute_exact_totals(brick, source.get_volume(), key);
            const std::scoped_lock lock(mutex);
            pyramid.nodes.push_back({.key = key, .has_content = true, .range = range});
            totals.add(brick_totals);
            if (task.on_progress) {
                task.on_progress(std::min(1.0, static_cast<double>(totals.count) /
                                                   static_cast<double>(source.get_volume().totals.count + 1)));
            }
        } catch (const Error&) {
            const std::scoped_lock lock(mutex);
            write_error = std::current_exception();  // Must not be reported as corruption of `source`.
            stop_source.request_stop();
        }
    };
    try {
        pyramid.cloud.diagnostics = for_each_brick(source, copy_brick, {stop_source.get_token()});
    } catch (const OperationCancelled&) {
        if (!write_error) throw;
    }
    if (write_error) std::rethrow_exception(write_error);
    pyramid.volume.totals = totals;
    return pyramid;
}

}  // namespace cairn
