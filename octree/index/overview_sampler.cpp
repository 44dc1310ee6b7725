#include "octree/index/overview_sampler.h"

#include <algorithm>

namespace cairn {
namespace {

constexpr std::size_t max_point_count = 1'000'000;
constexpr std::size_t max_sample_bytes = std::size_t{40} << 20U;

constexpr double interval_growth_factor = 1.6;

}  // namespace

OverviewSampler::OverviewSampler(const PointReader& reader, const Bytes& initial_sample,
                                 std::function<void(Bytes)> on_publish)
    : stride_(reader.get_layout().stride),
      sampling_step_(
          reader.get_description().estimated_point_count / std::min(max_point_count, max_sample_bytes / stride_) + 1),
      on_publish_(std::move(on_publish)),
      records_(initial_sample.as_span().begin(), initial_sample.as_span().end()) {
    on_publish_(initial_sample);
}

void OverviewSampler::add(std::span<const std::byte> records) {
    std::unique_lock lock(mutex_);
    // Jitter the step to avoid aliasing with the scan pattern.
    for (std::size_t index = 0; index < records.size() / stride_ && records_.size() < 2 * max_sample_bytes;
         index += sampling_step_) {
        const std::size_t record_index = index + (records_.size() * 0x9e3779b97f4a7c15ULL >> 40U) % sampling_step_;
        if (record_index >= records.size() / stride_) break;
        const auto record = records.subspan(record_index * stride_, stride_);
        records_.insert(records_.end(), record.begin(), record.end());
    }
    if (stopwatch_.get_elapsed_ms() < next_publish_ms_) return;
    next_publish_ms_ = stopwatch_.get_elapsed_ms() * interval_growth_factor + first_interval_ms / 2;
    const Bytes snapshot = Bytes::adopt(records_);
    lock.unlock();
    on_publish_(snapshot);
}

void OverviewSampler::finish() {
    if (stopwatch_.get_elapsed_ms() > 2 * first_interval_ms) on_publish_(Bytes::adopt(std::move(records_)));
}

}  // namespace cairn
