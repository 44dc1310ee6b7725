#pragma once

#include "octree/core/executor.h"
#include "octree/measure/earthwork.h"

namespace cairn {

/// Provides the results of measurements. Volume results are computed in the background and cached.
class EarthworkCache {
public:
    /// Collects finished jobs, evicts stale entries and, if `can_start` is true, starts the next missing computation.
    void update(std::span<const Measurement> measurements, MeasurementContext context, Executor& executor,
                bool can_start);

    /// The result of a volume measurement that is still being computed has the warning "measuring…".
    std::vector<EvaluatedMeasurement> evaluate_measurements(std::span<const Measurement> measurements) const;

    /// Increases whenever a result is added or evicted.
    std::uint64_t get_revision() const { return revision_; }

    bool is_busy() const { return count_completed_entries() < entries_.size(); }

private:
    struct Entry {
        Measurement geometry;  ///< Name and note are left empty.
        Job<MeasurementResult> job{};
        std::optional<MeasurementResult> result{};
    };

    void start_next_job(Executor& executor);
    std::size_t count_completed_entries() const;

    std::vector<Entry> entries_;
    MeasurementContext context_;
    std::uint64_t revision_ = 0;
};

}  // namespace cairn
