#include "octree/index/position_sampler.h"

#include <algorithm>
#include <limits>

namespace cairn {
namespace {

constexpr std::size_t position_sample_size = 4096;

}  // namespace

PositionSampler::PositionSampler(std::uint64_t estimated_count)
    : max_hash_(std::numeric_limits<std::uint64_t>::max() /
                std::max<std::uint64_t>(estimated_count / (2 * position_sample_size), 1)) {}

void PositionSampler::insert_position(std::uint64_t hash, const glm::dvec3& position) {
    const std::scoped_lock lock(mutex_);
    positions_.try_emplace(hash, position);
    if (positions_.size() <= position_sample_size) return;
    positions_.erase(std::prev(positions_.end()));
    max_hash_ = positions_.rbegin()->first;
}

std::vector<WeightedPosition> PositionSampler::get_sample() const {
    std::vector<WeightedPosition> sample;
    sample.reserve(positions_.size());
    for (const auto& [hash, position] : positions_) sample.push_back({position});
    return sample;
}

}  // namespace cairn
