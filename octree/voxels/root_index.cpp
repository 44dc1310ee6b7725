#include "octree/voxels/root_index.h"

#include <utility>

namespace cairn {
namespace {

/// A low load factor makes collisions, and the resulting branch mispredictions, rare.
constexpr std::size_t min_entries_per_cell = 8;
constexpr double max_dense_cell_count = 1 << 18;

}  // namespace

void SparseIndex::insert(const Coord& cell, unsigned slot) {
    if (++cell_count_ * min_entries_per_cell > entries_.size()) {
        index_mask_ = 2 * entries_.size() - 1;
        for (const Entry& entry : std::exchange(entries_, std::vector<Entry>(index_mask_ + 1))) {
            if (entry.slot != 0) entries_[find_entry_index(entry.cell)] = entry;
        }
    }
    entries_[find_entry_index(cell)] = {cell, slot};
}

void DenseIndex::insert(const Coord& cell, unsigned slot) {
    VoxelBox cells = slots_.empty() ? VoxelBox{cell, cell} : VoxelBox::from_origin_and_size(min_, size_);
    if (slots_.empty() || !cells.contains(cell)) {
        // Grow geometrically in each required direction, so that insertion takes amortized constant time.
        const Coord size(size_);
        cells.expand(cell - size * Coord(glm::lessThan(cell, cells.min)) +
                     size * Coord(glm::greaterThan(cell, cells.max)));
        const glm::dvec3 dimensions(cells.size());
        if (dimensions.x * dimensions.y * dimensions.z > max_dense_cell_count) {
            outliers_.insert(cell, slot);
            return;
        }
        resize_grid(cells);
    }
    slots_[get_linear_index(cell - min_)] = slot;
}

void DenseIndex::resize_grid(const VoxelBox& cells) {
    std::vector<unsigned> slots;
    slots.reserve(cells.get_voxel_count());
    cells.for_each([&](const Coord& cell) { slots.push_back(find(cell)); });
    slots_ = std::move(slots);
    min_ = cells.min;
    size_ = cells.size();
}

}  // namespace cairn
