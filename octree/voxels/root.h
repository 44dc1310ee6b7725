#pragma once

#include "octree/voxels/root_index.h"

#include <memory>
#include <optional>

namespace cairn {

/// The root node. Has the interface of `Branch`, with a variable number of slots at arbitrary coordinates.
template <typename ChildNode, typename Index>
class Root {
public:
    using Child = ChildNode;
    using Value = Child::Value;

    /// Returns slot 0, which is always empty, if no slot covers `voxel`.
    unsigned get_slot(const Coord& voxel) const { return index_.find(voxel >> Child::span_bits); }

    unsigned ensure_slot(const Coord& voxel) {
        if (const unsigned slot = get_slot(voxel); slot != 0) return slot;
        const auto slot = static_cast<unsigned>(slots_.size());
        slots_.push_back({nullptr, std::nullopt, get_node_origin<Child>(voxel)});
        index_.insert(voxel >> Child::span_bits, slot);
        return slot;
    }

    Child* get_child(unsigned slot) const { return slots_[slot].child.get(); }
    const Value* get_tile(unsigned slot) const { return slots_[slot].tile ? &*slots_[slot].tile : nullptr; }

    void set_tile(unsigned slot, const Value* value) {
        slots_[slot].tile = value != nullptr ? std::optional(*value) : std::nullopt;
        slots_[slot].child.reset();
    }

    void set_child(unsigned slot, std::unique_ptr<Child> node) {
        slots_[slot].tile.reset();
        slots_[slot].child = std::move(node);
    }

    template <typename Visitor>
    void for_each_slot(const Coord& /*origin*/, const VoxelBox& box, const Visitor& visitor) const {
        const auto visit_if_used = [&](unsigned slot) {
            if (slots_[slot].child || slots_[slot].tile) visitor(slot, slots_[slot].origin);
        };
        const VoxelBox cells = box.to_coarse_grid(Child::span_bits);
        if (const glm::dvec3 size(cells.size()); size.x * size.y * size.z < static_cast<double>(slots_.size())) {
            cells.for_each([&](const Coord& cell) { visit_if_used(index_.find(cell)); });
            return;
        }
        for (unsigned slot = 1; slot < slots_.size(); ++slot) {
            if (cells.contains(slots_[slot].origin >> Child::span_bits)) visit_if_used(slot);
        }
    }

    std::size_t get_memory_bytes() const {
        return sizeof(Root) + slots_.size() * sizeof(Slot) + index_.get_memory_bytes();
    }

private:
    struct Slot {
        std::unique_ptr<Child> child;
        std::optional<Value> tile;
        Coord origin{};
    };

    Index index_;
    std::vector<Slot> slots_ = std::vector<Slot>(1);
};

}  // namespace cairn
