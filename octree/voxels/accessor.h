#pragma once

#include "octree/voxels/tree_traversal.h"

namespace cairn {

/// The cached path from the root to the most recently accessed `Node`.
template <typename Node, typename ParentPath>
struct CachedPath {
    ParentPath parent_path;
    Node* node = nullptr;
    Coord origin{1};  ///< An odd coordinate never matches a node origin.

    bool contains(const Coord& voxel) const {
        const Coord differing_bits = get_node_origin<Node>(voxel) ^ origin;
        return (differing_bits.x | differing_bits.y | differing_bits.z) == 0;
    }

    /// Returns the node that contains `voxel`, or nullptr. In the latter case, `tile` points to the covering tile if
    /// there is one.
    Node* find_node(const Coord& voxel, const Node::Value*& tile) {
        if (contains(voxel)) [[likely]]
            return node;
        const auto* parent = parent_path.find_node(voxel, tile);
        if (parent == nullptr) return nullptr;
        const unsigned slot = parent->get_slot(voxel);
        if (Node* child = parent->get_child(slot)) return &cache_node(*child, voxel);
        tile = parent->get_tile(slot);
        return nullptr;
    }

    Node& split(const Coord& voxel) {
        return contains(voxel) ? *node : cache_node(tree_traversal::split(parent_path.split(voxel), voxel), voxel);
    }

    Node& cache_node(Node& new_node, const Coord& voxel) {
        origin = get_node_origin<Node>(voxel);
        node = &new_node;
        return new_node;
    }
};

template <typename Root>
struct RootPath {
    Root* root;

    Root* find_node(const Coord& /*voxel*/, const Root::Value*& /*tile*/) const { return root; }
    Root& split(const Coord& /*voxel*/) const { return *root; }
};

template <typename Node, typename Path>
auto extend_path(const Path& path) {
    if constexpr (tree_traversal::IsLeaf<Node>) {
        return path;
    } else {
        return extend_path<typename Node::Child>(CachedPath<typename Node::Child, Path>{path});
    }
}

/// Provides fast access to spatially coherent voxels by traversing only from the common ancestor with the previous
/// voxel. Not thread-safe. Invalidated by `fill`, `prune` and `insert_leaf` on the tree. Read-only if `Root` is const.
template <typename Root>
class Accessor {
    using Path = decltype(extend_path<Root>(RootPath<Root>{}));

public:
    using Leaf = std::remove_pointer_t<decltype(Path::node)>;
    using Value = Root::Value;

    /// The content of one leaf-sized region. `leaf` and `tile` are both null if the region is empty.
    struct Cell {
        const Leaf* leaf = nullptr;
        const Value* tile = nullptr;

        template <typename Predicate>
        Leaf::Mask make_mask(const Predicate& predicate) const {
            if (leaf != nullptr) return leaf->make_mask(predicate);
            return tile != nullptr && predicate(*tile) ? ~typename Leaf::Mask{} : typename Leaf::Mask{};
        }

        Leaf::Mask get_active_mask() const {
            return leaf != nullptr ? leaf->get_active_mask() : make_mask([](const Value&) { return true; });
        }
    };

    explicit Accessor(Root& root) : path_(extend_path<Root>(RootPath<Root>{&root})) { seek_leaf(Coord(0)); }

    Cell get_cell(const Coord& voxel) {
        seek_voxel(voxel);
        return {leaf_, tile_};
    }

    /// Returns nullptr if `voxel` is inactive.
    const Value* find(const Coord& voxel) {
        const unsigned slot = seek_voxel(voxel);
        return leaf_ != nullptr ? leaf_->find(slot) : tile_;
    }

    void set(const Coord& voxel, const Value& value) {
        const unsigned slot = seek_voxel(voxel);
        if (leaf_ == nullptr) [[unlikely]] {
            if (tile_ != nullptr && *tile_ == value) return;
            split();
        }
        leaf_->set(slot, value);
    }

    void erase(const Coord& voxel) {
        if (find(voxel) == nullptr) return;
        if (leaf_ == nullptr) split();
        leaf_->erase(Leaf::Shape::get_slot(voxel));
    }

private:
    /// Makes the cell that contains `voxel` current, and returns the slot of `voxel` in that cell. This is the hot
    /// path.
    unsigned seek_voxel(const Coord& voxel) {
        constexpr int min_span_bits = std::min({Leaf::span_bits.x, Leaf::span_bits.y, Leaf::span_bits.z});
        constexpr glm::uvec3 extra_bits(Leaf::span_bits - min_span_bits);
        const glm::uvec3 local_coord(voxel ^ origin_);
        if ((local_coord.x >> extra_bits.x | local_coord.y >> extra_bits.y | local_coord.z >> extra_bits.z) <
            1U << min_span_bits) [[likely]]
            return local_coord.x + Leaf::span.x * (local_coord.y + Leaf::span.y * local_coord.z);
        seek_leaf(voxel);
        return Leaf::Shape::get_slot(voxel);
    }

    void seek_leaf(const Coord& voxel) {
        const Value* tile = nullptr;
        leaf_ = path_.find_node(voxel, tile);
        tile_ = tile;
        origin_ = get_node_origin<Leaf>(voxel);
    }

    void split() {
        leaf_ = &path_.split(origin_);
        tile_ = nullptr;
    }

    Path path_;
    Coord origin_{0};
    Leaf* leaf_ = nullptr;
    const Value* tile_ = nullptr;
};

}  // namespace cairn
