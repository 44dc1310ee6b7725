#pragma once

#include "octree/voxels/bit_mask.h"
#include "octree/voxels/coord.h"

#include <memory>

namespace cairn {

/// An internal node. Each slot is empty, a child, or a tile: one value for the entire region of a child.
template <typename ChildNode, typename Shape>
class Branch {
public:
    using Child = ChildNode;
    using Value = Child::Value;
    static constexpr Coord span_bits = Child::span_bits + Shape::bits;
    static constexpr Coord span{1 << span_bits.x, 1 << span_bits.y, 1 << span_bits.z};

    // NOLINTNEXTLINE(*-member-init): the masks mark the valid slots, and untouched pages use no memory.
    explicit Branch(const Value* tile) {
        if (tile == nullptr) return;
        tile_mask_ = ~Mask{};
        for (Slot& slot : slots_) slot.tile = *tile;
    }

    Branch(const Branch&) = delete;
    Branch& operator=(const Branch&) = delete;
    ~Branch() {
        child_mask_.for_each([&](unsigned slot) { delete slots_[slot].child; });
    }

    static unsigned get_slot(const Coord& voxel) { return Shape::get_slot(voxel >> Child::span_bits); }
    static unsigned ensure_slot(const Coord& voxel) { return get_slot(voxel); }

    /// Return nullptr if `slot` does not hold a child or a tile, respectively.
    Child* get_child(unsigned slot) const { return child_mask_.test(slot) ? slots_[slot].child : nullptr; }
    const Value* get_tile(unsigned slot) const { return tile_mask_.test(slot) ? &slots_[slot].tile : nullptr; }

    /// Clears `slot` if `value` is nullptr. `value` may point into the child that it replaces.
    void set_tile(unsigned slot, const Value* value) {
        const std::unique_ptr<Child> replaced(get_child(slot));
        child_mask_.reset(slot);
        tile_mask_.reset(slot);
        if (value == nullptr) return;
        tile_mask_.set(slot);
        slots_[slot].tile = *value;
    }

    void set_child(unsigned slot, std::unique_ptr<Child> node) {
        set_tile(slot, nullptr);
        child_mask_.set(slot);
        slots_[slot].child = node.release();
    }

    /// Calls `visitor(slot, slot_origin)` for each child and tile that intersects `box`. `origin` is the origin of this
    /// node.
    template <typename Visitor>
    void for_each_slot(const Coord& origin, const VoxelBox& box, const Visitor& visitor) const {
        const VoxelBox node_box = VoxelBox::from_origin_and_size(origin, span);
        if (box.contains(node_box)) {
            (child_mask_ | tile_mask_).for_each([&](unsigned slot) {
                visitor(slot, origin + Shape::get_slot_coord(slot) * Child::span);
            });
            return;
        }
        box.intersect(node_box).to_coarse_grid(Child::span_bits).for_each([&](const Coord& cell) {
            const unsigned slot = Shape::get_slot(cell);
            if (child_mask_.test(slot) || tile_mask_.test(slot)) visitor(slot, cell * Child::span);
        });
    }

    bool is_empty() const { return child_mask_.none() && tile_mask_.none(); }

    /// Returns the common value if all slots are tiles with the same value, otherwise nullptr.
    const Value* get_uniform_value() const {
        const auto equals_first_tile = [&](const Slot& slot) { return slot.tile == slots_[0].tile; };
        return tile_mask_.all() && std::ranges::all_of(slots_, equals_first_tile) ? &slots_[0].tile : nullptr;
    }

    /// Excludes the children.
    static constexpr std::size_t get_memory_bytes() { return sizeof(Branch); }

private:
    using Mask = BitMask<Shape::slot_count>;

    union Slot {
        Child* child;  ///< An owning pointer.
        Value tile;
    };

    Mask child_mask_;
    Mask tile_mask_;
    std::array<Slot, Shape::slot_count> slots_;
};

}  // namespace cairn
