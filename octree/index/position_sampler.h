#pragma once

#include "octree/points/dense_outline.h"

#include <atomic>
#include <bit>
#include <cstdint>
#include <map>
#include <mutex>

namespace cairn {

/// Keeps a uniform random sample of distinct positions: those with the lowest hashes. The sample therefore depends
/// neither on the order of the input nor on the threads. Thread-safe.
class PositionSampler {
public:
    /// `estimated_count` is the expected number of calls to `add_position`. It only saves time at the start.
    explicit PositionSampler(std::uint64_t estimated_count);

    void add_position(double x, double y, double z) {
        const std::uint64_t hash = hash_coordinate(hash_coordinate(hash_coordinate(1, x), y), z);
        if (hash <= max_hash_.load(std::memory_order_relaxed)) insert_position(hash, {x, y, z});
    }

    /// Must not be called concurrently with `add_position`.
    std::vector<WeightedPosition> get_sample() const;

private:
    /// Rounds off the low bits of `coordinate`, which differ between the formats that can store it.
    static std::uint64_t hash_coordinate(std::uint64_t hash, double coordinate) {
        const std::uint64_t rounded_bits = (std::bit_cast<std::uint64_t>(coordinate) + (1U << 15U)) >> 16U;
        return (std::rotl(hash, 32) ^ rounded_bits) * 0x9e37'79b9'7f4a'7c15U;
    }

    void insert_position(std::uint64_t hash, const glm::dvec3& position);

    std::atomic<std::uint64_t> max_hash_;
    std::mutex mutex_;
    std::map<std::uint64_t, glm::dvec3> positions_;
};

}  // namespace cairn
