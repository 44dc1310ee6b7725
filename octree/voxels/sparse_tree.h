#pragma once

#include "octree/voxels/accessor.h"
#include "octree/voxels/branch.h"
#include "octree/voxels/leaf.h"
#include "octree/voxels/root.h"

#include <functional>

namespace cairn {

/// A sparse grid over all `int` coordinates, based on VDB (Museth 2013): a root, branches and leaves, with tiles for
/// uniform regions. Each voxel is inactive or has a value. Concurrent reads are safe while no thread writes.
template <typename TopNode, typename Index>
class SparseTree {
public:
    using Value = TopNode::Value;
    using Reader = Accessor<const Root<TopNode, Index>>;
    using Writer = Accessor<Root<TopNode, Index>>;
    using Leaf = Reader::Leaf;
    using Mask = Leaf::Mask;

    /// Returns nullptr if `voxel` is inactive. For spatially coherent access, `make_reader` is faster.
    const Value* find(const Coord& voxel) const { return tree_traversal::find(root_, voxel); }

    Reader make_reader() const { return Reader(root_); }
    Writer make_writer() { return Writer(root_); }

    /// Nodes that `box` fully contains become tiles.
    void fill(const VoxelBox& box, const Value& value) { tree_traversal::fill(root_, {}, box, &value); }
    void erase(const VoxelBox& box) { tree_traversal::fill(root_, {}, box, nullptr); }

    /// Replaces the leaf-sized region at `origin`. A uniform `leaf` becomes a tile.
    void insert_leaf(const Coord& origin, Leaf leaf) {
        tree_traversal::insert_leaf(root_, origin, std::make_unique<Leaf>(std::move(leaf)));
    }

    /// Converts uniform nodes to tiles, removes empty nodes and packs the leaves. The tree remains editable.
    void prune() { tree_traversal::prune(root_, {}); }

    /// Calls `on_tile(tile_box, value)` and `on_leaf(origin, leaf)` for each tile and leaf that intersects `box`. They
    /// are not clipped to `box`. The callbacks are type-erased, so that the traversal is compiled once per tree type.
    template <typename OnTile, typename OnLeaf>
    void visit(const VoxelBox& box, const OnTile& on_tile, const OnLeaf& on_leaf) const {
        using TileCallback = std::function<void(const VoxelBox&, const Value&)>;
        using LeafCallback = std::function<void(const Coord&, const Leaf&)>;
        if (box.empty()) return;
        tree_traversal::visit(root_, {}, box, TileCallback(std::cref(on_tile)), LeafCallback(std::cref(on_leaf)));
    }

    /// Calls `on_tile(tile_box, value)` and `on_voxel(voxel, value)` for the active tiles and voxels, clipped to `box`.
    template <typename OnTile, typename OnVoxel>
    void for_each(const VoxelBox& box, const OnTile& on_tile, const OnVoxel& on_voxel) const {
        const auto on_leaf = [&](const Coord origin, const Leaf& leaf) {
            const VoxelBox leaf_box = VoxelBox::from_origin_and_size(origin, Leaf::span);
            if (box.contains(leaf_box)) {
                leaf.for_each([&](unsigned slot, const Value& voxel_value) {
                    on_voxel(origin + Leaf::Shape::get_slot_coord(slot), voxel_value);
                });
                return;
            }
            box.intersect(leaf_box).for_each([&](const Coord& voxel) {
                if (const Value* value = leaf.find(Leaf::Shape::get_slot(voxel))) on_voxel(voxel, *value);
            });
        };
        if (box.empty()) return;
        // Bypasses `visit`: iteration is twice as fast if the traversal can inline `on_voxel`.
        const auto on_unclipped_tile = [&](const VoxelBox& tile, const Value& value) {
            on_tile(tile.intersect(box), value);
        };
        tree_traversal::visit(root_, {}, box, on_unclipped_tile, on_leaf);
    }

    std::size_t get_memory_bytes() const { return tree_traversal::get_memory_bytes(root_, {}); }

private:
    Root<TopNode, Index> root_;
};

/// The standard VDB configuration, for volumes: a hashed root, then 32³, 16³ and 8³.
template <typename Value>
using BasicVolumeTree =
    SparseTree<Branch<Branch<Leaf<Value, NodeShape<3, 3, 3>>, NodeShape<4, 4, 4>>, NodeShape<5, 5, 5>>, SparseIndex>;

/// For landscapes, with one level fewer: an array of nodes of 256 × 256 × 128 voxels, with leaves of 16 × 16 × 4.
template <typename Value>
using BasicLandscapeTree = SparseTree<Branch<Leaf<Value, NodeShape<4, 4, 2>>, NodeShape<4, 4, 5>>, DenseIndex>;

/// Copies the active voxels of `source` within `box` to `destination`, translated by `offset`. The tree configurations
/// may differ.
template <typename SourceTree, typename DestinationTree>
void copy_voxels(const SourceTree& source, const VoxelBox& box, DestinationTree& destination, const Coord& offset) {
    using Value = SourceTree::Value;
    const auto fill_tile = [&](const VoxelBox& tile, const Value& value) {
        destination.fill(tile.with_offset(offset), value);
    };
    source.visit(
        box, [&](const VoxelBox& tile, const Value& value) { fill_tile(tile.intersect(box), value); },
        [](const Coord&, const auto&) {});
    auto writer = destination.make_writer();
    source.for_each(
        box, [](const VoxelBox&, const Value&) {},
        [&](const Coord& voxel, const Value& value) { writer.set(voxel + offset, value); });
}

}  // namespace cairn
