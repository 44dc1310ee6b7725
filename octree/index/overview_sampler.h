#pragma once

#include "octree/core/stopwatch.h"
#include "octree/reader/point_reader.h"

#include <mutex>

namespace cairn {

/// Extends an initial sample with a uniform fraction of the records passed to `add`, and publishes the result
/// periodically.
class OverviewSampler {
public:
    /// Publishes `initial_sample` immediately.
    OverviewSampler(const PointReader& reader, const Bytes& initial_sample, std::function<void(Bytes)> on_publish);

    /// Thread-safe.
    void add(std::span<const std::byte> records);

    /// Publishes the final sample, unless reading finished too quickly to need one.
    void finish();

private:
    /// Every published overview is indexed, so the interval grows geometrically.
    static constexpr double first_interval_ms = 1000;

    std::size_t stride_;
    std::size_t sampling_step_;
    std::function<void(Bytes)> on_publish_;
    std::mutex mutex_;
    std::vector<std::byte> records_;
    Stopwatch stopwatch_;
    double next_publish_ms_ = first_interval_ms;
};

}  // namespace cairn
