#pragma once

#include "octree/voxels/coord.h"

#include <memory>
#include <vector>

/// The recursive operations of `SparseTree`, shared by root and branch nodes.
namespace cairn::tree_traversal {

template <typename Node>
concept IsLeaf = requires { typename Node::Shape; };

template <typename Node>
const Node::Value* find(const Node& node, const Coord& voxel) {
    if constexpr (IsLeaf<Node>) {
        return node.find(Node::Shape::get_slot(voxel));
    } else {
        const unsigned slot = node.get_slot(voxel);
        const auto* child = node.get_child(slot);
        return child != nullptr ? find(*child, voxel) : node.get_tile(slot);
    }
}

/// Returns the child that contains `voxel`, creating it from the tile or empty slot if necessary.
template <typename Node>
Node::Child& split(Node& node, const Coord& voxel) {
    const unsigned slot = node.ensure_slot(voxel);
    if (node.get_child(slot) == nullptr)
        node.set_child(slot, std::make_unique<typename Node::Child>(node.get_tile(slot)));
    return *node.get_child(slot);
}

/// Erases the voxels in `box` if `value` is nullptr.
template <typename Node>
void fill(Node& node, const Coord& origin, const VoxelBox& box, const typename Node::Value* value) {
    if constexpr (IsLeaf<Node>) {
        box.for_each([&](const Coord& voxel) {
            const unsigned slot = Node::Shape::get_slot(voxel);
            value != nullptr ? node.set(slot, *value) : node.erase(slot);
        });
    } else {
        using Child = Node::Child;
        const auto fill_slot = [&](unsigned slot, Coord slot_origin) {
            const VoxelBox slot_box = VoxelBox::from_origin_and_size(slot_origin, Child::span);
            const auto* tile = node.get_tile(slot);
            if (box.contains(slot_box)) {
                node.set_tile(slot, value);
            } else if (tile == nullptr || value == nullptr || !(*tile == *value)) {
                fill(split(node, slot_origin), slot_origin, box.intersect(slot_box), value);
            }
        };
        if (value == nullptr) return node.for_each_slot(origin, box, fill_slot);
        box.to_coarse_grid(Child::span_bits).for_each([&](const Coord& cell) {
            fill_slot(node.ensure_slot(cell * Child::span), cell * Child::span);
        });
    }
}

/// Replaces the child at `slot` with a tile if it is uniform, or removes it if it is empty.
template <typename Node>
void collapse_child(Node& node, unsigned slot) {
    const auto& child = *node.get_child(slot);
    const auto* value = child.get_uniform_value();
    if (value != nullptr || child.is_empty()) node.set_tile(slot, value);
}

template <typename Node>
void prune(Node& node, const Coord& origin) {
    using Child = Node::Child;
    // Allocate all copies before freeing any original, so that the copies are contiguous in memory.
    std::vector<std::pair<unsigned, std::unique_ptr<Child>>> packed_leaves;
    node.for_each_slot(origin, VoxelBox::make_unbounded(), [&](unsigned slot, const Coord& slot_origin) {
        Child* child = node.get_child(slot);
        if (child == nullptr) return;
        if constexpr (!IsLeaf<Child>) {
            prune(*child, slot_origin);
            collapse_child(node, slot);
        } else if (!child->is_packed()) {
            packed_leaves.emplace_back(slot, child->make_packed_copy());
        }
    });
    for (auto& [slot, leaf] : packed_leaves) {
        node.set_child(slot, std::move(leaf));
        collapse_child(node, slot);
    }
}

template <typename Node, typename Leaf>
void insert_leaf(Node& node, const Coord& origin, std::unique_ptr<Leaf> leaf) {
    if constexpr (IsLeaf<typename Node::Child>) {
        const unsigned slot = node.ensure_slot(origin);
        node.set_child(slot, std::move(leaf));
        collapse_child(node, slot);
    } else {
        insert_leaf(split(node, origin), origin, std::move(leaf));
    }
}

template <typename Node, typename OnTile, typename OnLeaf>
void visit(const Node& node, const Coord& origin, const VoxelBox& box, const OnTile& on_tile, const OnLeaf& on_leaf) {
    if constexpr (IsLeaf<Node>) {
        on_leaf(origin, node);
    } else {
        node.for_each_slot(origin, box, [&](unsigned slot, const Coord& slot_origin) {
            if (const auto* child = node.get_child(slot)) return visit(*child, slot_origin, box, on_tile, on_leaf);
            on_tile(VoxelBox::from_origin_and_size(slot_origin, Node::Child::span), *node.get_tile(slot));
        });
    }
}

template <typename Node>
std::size_t get_memory_bytes(const Node& node, const Coord& origin) {
    if constexpr (IsLeaf<Node>) {
        return node.get_memory_bytes();
    } else {
        std::size_t size_bytes = node.get_memory_bytes();
        node.for_each_slot(origin, VoxelBox::make_unbounded(), [&](unsigned slot, const Coord& slot_origin) {
            if (const auto* child = node.get_child(slot)) size_bytes += get_memory_bytes(*child, slot_origin);
        });
        return size_bytes;
    }
}

}  // namespace cairn::tree_traversal
