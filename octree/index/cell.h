#pragma once

#include "octree/core/octant.h"
#include "octree/points/point_batch.h"

#include <glm/vector_relational.hpp>

#include <array>

namespace cairn {

/// A cube in index space, in which the expected cube of the data spans [0, 1]. `corner` is always a sum of powers of
/// two, so a point maps to consistent cells at every level.
struct Cell {
    glm::dvec3 corner{0};
    double size = 1;

    Cell get_child(unsigned octant) const { return {Box{corner, corner + size / 2}.get_corner(octant), size / 2}; }

    bool contains(const glm::dvec3& point) const {
        return glm::all(glm::greaterThanEqual(point, corner)) && glm::all(glm::lessThan(point, corner + size));
    }

    unsigned get_octant(const glm::dvec3& point) const {
        const glm::uvec3 is_upper_half(glm::greaterThanEqual(point, corner + size / 2));
        return encode_octant(is_upper_half);
    }

    bool operator==(const Cell&) const = default;
};

/// The positions of up to `capacity` records, as one array per axis.
template <typename T>
struct PositionBuffer {
    static constexpr std::size_t capacity = 512;

    std::array<std::array<T, capacity>, 3> axes;

    glm::vec<3, T> operator[](std::size_t index) const { return {axes[0][index], axes[1][index], axes[2][index]}; }
};

/// Computes the index-space positions of records.
class RecordLocator {
public:
    /// Bits per axis of a quantized position within a cell.
    static constexpr int position_bits = 21;

    RecordLocator(const RecordLayout& layout, const Box& expected_cube);

    std::size_t get_stride() const { return stride_; }
    Box to_world(const Cell& cell) const;
    glm::dvec3 from_world(const glm::dvec3& point) const { return (point - cube_.min) * inverse_cube_size_; }

    /// `records` must contain at most `PositionBuffer::capacity` records.
    void read_world_positions(std::span<const std::byte> records, PositionBuffer<double>& output) const;

    /// Points outside `cell` are clamped to its boundary.
    void quantize_positions(const Cell& cell, const PositionBuffer<double>& world_positions, std::size_t count,
                            PositionBuffer<std::int32_t>& output) const;

    /// Calls `visitor(first_index, positions, count)` for each batch of up to `PositionBuffer::capacity` records.
    template <typename Visitor>
    void for_each_position_batch(const Cell& cell, std::span<const std::byte> records, const Visitor& visitor) const {
        PositionBuffer<double> world_positions{};
        PositionBuffer<std::int32_t> positions;  // NOLINT(*-member-init): filled before it is read.
        for_each_batch(records, [&](std::size_t first_index, std::span<const std::byte> batch, std::size_t count) {
            read_world_positions(batch, world_positions);
            quantize_positions(cell, world_positions, count, positions);
            visitor(first_index, positions, count);
        });
    }

    /// Calls `visitor(first_index, batch, count)` for each batch of up to `PositionBuffer::capacity` records.
    template <typename Visitor>
    void for_each_batch(std::span<const std::byte> records, const Visitor& visitor) const {
        for (std::size_t first_index = 0, record_count = records.size() / stride_; first_index < record_count;
             first_index += PositionBuffer<double>::capacity) {
            const std::size_t count = std::min(PositionBuffer<double>::capacity, record_count - first_index);
            visitor(first_index, records.subspan(first_index * stride_, count * stride_), count);
        }
    }

private:
    std::array<Field, 3> fields_;
    std::size_t stride_;
    Box cube_;
    glm::dvec3 inverse_cube_size_;
};

/// Copies one record. Several times faster than a `memcpy` call when `stride` is not a compile-time constant.
inline void copy_record(std::byte* destination, const std::byte* source, std::size_t stride) {
    constexpr std::size_t word_bytes = 16;
    if (stride < word_bytes) {
        std::memcpy(destination, source, stride);
        return;
    }
    for (std::size_t byte_offset = 0; byte_offset + word_bytes < stride; byte_offset += word_bytes) {
        std::memcpy(destination + byte_offset, source + byte_offset, word_bytes);
        asm("");  // Prevents the compiler from replacing the loop with a `memcpy` call.
    }
    std::memcpy(destination + stride - word_bytes, source + stride - word_bytes, word_bytes);
}

}  // namespace cairn
