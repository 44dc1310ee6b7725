#include "octree/index/node_sampler.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace cairn {
namespace {

/// A node spans half of its parent's `node_resolution`.
constexpr int max_grid_bits = std::countr_zero(unsigned{node_resolution}) - 1;

/// Volumetric data would fill the grid and produce nodes too large to stream. Above this count, a coarser grid is used.
constexpr std::size_t max_promoted_count = 20'000;

/// A grid entry packs a squared distance in the high bits and a record index in the low `index_bits`.
constexpr int index_bits = 20;
constexpr int offset_bits = 5;
constexpr std::uint32_t empty_entry = ~0U;

}  // namespace

void NodeSampler::select_nearest_points(const RecordLocator& locator, const Cell& cell,
                                        std::span<const std::byte> records, int grid_bits) {
    // 1/3 of a cell equals 2/3 of its lower half, and 2/3 equals 1/3 of its upper half, so the target alternates by
    // level.
    const int target_thirds = (std::ilogb(cell.size) + grid_bits) % 2 == 0 ? 1 : 2;
    const int target_offset = (target_thirds << offset_bits) / 3;
    const int shift = RecordLocator::position_bits - grid_bits;

    grid_.resize(std::size_t{1} << (3 * max_grid_bits), empty_entry);
    occupied_slots_.resize(records.size() / locator.get_stride() + 1);
    std::size_t occupied_count = 0;
    locator.for_each_position_batch(
        cell, records, [&](std::size_t first_index, PositionBuffer<std::int32_t>& positions, std::size_t count) {
            auto& [slots, entries, unused_axis] = positions.axes;
            for (std::size_t i = 0; i < count; ++i) {
                const glm::ivec3 slot = positions[i] >> shift;
                const glm::vec3 offset((positions[i] >> (shift - offset_bits) & ((1 << offset_bits) - 1)) -
                                       target_offset);
                slots[i] = (slot.z << grid_bits | slot.y) << grid_bits | slot.x;
                entries[i] = static_cast<std::int32_t>(glm::dot(offset, offset)) << index_bits |
                             static_cast<std::int32_t>(first_index + i);
            }
            std::uint32_t* const grid = grid_.data();
            std::uint32_t* const occupied_slots = occupied_slots_.data();
            for (std::size_t i = 0; i < count; ++i) {
                std::uint32_t& best_entry = grid[slots[i]];
                occupied_slots[occupied_count] = static_cast<std::uint32_t>(slots[i]);
                occupied_count += best_entry == empty_entry ? 1 : 0;
                best_entry = std::min(best_entry, static_cast<std::uint32_t>(entries[i]));
            }
        });
    occupied_slots_.resize(occupied_count);
}

NodeSampler::SplitResult NodeSampler::split_records(const RecordLocator& locator, const Cell& cell,
                                                    const Bytes& records) {
    const std::size_t stride = locator.get_stride();
    const std::size_t count = records.size() / stride;
    const auto candidates = records.as_span().first(std::min(count, std::size_t{1} << index_bits) * stride);

    std::vector<std::uint8_t> is_promoted;
    for (int grid_bits = max_grid_bits; is_promoted.empty() || occupied_slots_.size() > max_promoted_count;
         --grid_bits) {
        select_nearest_points(locator, cell, candidates, grid_bits);
        is_promoted.assign(count + 1, 0);
        for (const std::uint32_t slot : occupied_slots_)
            is_promoted[std::exchange(grid_[slot], empty_entry) % (1U << index_bits)] = 1;
    }

    SplitResult result;
    result.promoted = Bytes::allocate(occupied_slots_.size() * stride, [&](std::span<std::byte> promoted) {
        result.retained = Bytes::allocate(records.size() - promoted.size(), [&](std::span<std::byte> retained) {
            std::byte* promoted_cursor = promoted.data();
            std::byte* retained_cursor = retained.data();
            const std::byte* source = records.data();
            for (const std::uint8_t promotion_flag : std::span(is_promoted).first(count)) {
                copy_record(promotion_flag != 0 ? promoted_cursor : retained_cursor, source, stride);
                promoted_cursor += promotion_flag * stride;
                retained_cursor += (1U - promotion_flag) * stride;
                source += stride;
            }
        });
    });
    return result;
}

}  // namespace cairn
