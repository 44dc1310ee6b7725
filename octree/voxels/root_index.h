#pragma once

#include "octree/voxels/coord.h"

#include <vector>

namespace cairn {

// Each index maps the cells of a root node to slot indices. 0 means that the cell has no slot.

/// A hash table, for cells at arbitrary coordinates.
class SparseIndex {
public:
    unsigned find(const Coord& cell) const { return entries_[find_entry_index(cell)].slot; }

    /// `cell` must not be in the index yet.
    void insert(const Coord& cell, unsigned slot);
    std::size_t get_memory_bytes() const { return entries_.size() * sizeof(Entry); }

private:
    struct Entry {
        Coord cell{};
        unsigned slot = 0;
    };

    std::size_t find_entry_index(const Coord& cell) const {
        std::size_t entry_index = CoordHash{}(cell)&index_mask_;
        while (entries_[entry_index].cell != cell && entries_[entry_index].slot != 0)
            entry_index = (entry_index + 1) & index_mask_;
        return entry_index;
    }

    std::size_t index_mask_ = 63;
    std::size_t cell_count_ = 0;
    std::vector<Entry> entries_ = std::vector<Entry>(index_mask_ + 1);
};

/// A dense array that grows to cover its cells, for spatially compact data. Cells that would grow the array beyond
/// `max_dense_cell_count` are stored in the hash table `outliers_`.
class DenseIndex {
public:
    unsigned find(const Coord& cell) const {
        const glm::uvec3 local_coord = glm::uvec3(cell) - glm::uvec3(min_);
        const bool is_covered = local_coord.x < size_.x && local_coord.y < size_.y && local_coord.z < size_.z;
        return is_covered ? slots_[get_linear_index(local_coord)] : outliers_.find(cell);
    }

    /// `cell` must not be in the index yet.
    void insert(const Coord& cell, unsigned slot);
    std::size_t get_memory_bytes() const { return slots_.size() * sizeof(unsigned) + outliers_.get_memory_bytes(); }

private:
    std::size_t get_linear_index(const glm::uvec3& local_coord) const {
        return local_coord.x + size_.x * (local_coord.y + size_.y * local_coord.z);
    }
    void resize_grid(const VoxelBox& cells);

    Coord min_{0};
    glm::uvec3 size_{0};
    std::vector<unsigned> slots_;
    SparseIndex outliers_;
};

}  // namespace cairn
