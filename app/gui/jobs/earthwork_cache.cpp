#include "app/gui/jobs/earthwork_cache.h"

namespace cairn {
namespace {

Measurement extract_geometry(const Measurement& measurement) {
    return {.kind = measurement.kind, .points = measurement.points, .base_height = measurement.base_height};
}

MeasurementResult take_result(Job<MeasurementResult>& job) try {
    return job.take_result();
} catch (const std::exception& error) {
    return {{}, error.what()};
}

}  // namespace

void EarthworkCache::update(std::span<const Measurement> measurements, MeasurementContext context, Executor& executor,
                            bool can_start) {
    const std::size_t previous_completed_count = count_completed_entries();
    std::vector<Entry> previous_entries = std::exchange(entries_, {});
    if (context != context_) previous_entries.clear();
    context_ = std::move(context);
    for (const Measurement& measurement : measurements) {
        const Measurement geometry = extract_geometry(measurement);
        if (geometry.kind != MeasurementKind::volume || std::ranges::count(entries_, geometry, &Entry::geometry) > 0)
            continue;
        const auto previous_entry = std::ranges::find(previous_entries, geometry, &Entry::geometry);
        Entry& entry = entries_.emplace_back(previous_entry != previous_entries.end() ? std::move(*previous_entry)
                                                                                      : Entry{geometry});
        if (entry.job.is_done()) entry.result = take_result(entry.job);
    }
    if (can_start) start_next_job(executor);
    if (count_completed_entries() != previous_completed_count) ++revision_;
}

void EarthworkCache::start_next_job(Executor& executor) {
    // Run one job at a time, because each job reads on all cores.
    const auto next_entry =
        std::ranges::find(entries_, false, [](const Entry& entry) { return entry.result.has_value(); });
    if (next_entry == entries_.end() || next_entry->job.is_pending()) return;
    next_entry->job =
        executor.start_job([geometry = next_entry->geometry, context = context_](const TaskContext& task) {
            return measure_earthwork(geometry, context, task);
        });
}

std::vector<EvaluatedMeasurement> EarthworkCache::evaluate_measurements(
    std::span<const Measurement> measurements) const {
    const DistanceMetric metric(context_.coordinate_system);
    std::vector<EvaluatedMeasurement> results;
    for (const Measurement& measurement : measurements) {
        MeasurementResult result = evaluate_measurement(measurement, metric);
        if (measurement.kind == MeasurementKind::volume && result.warning.empty()) {
            const auto entry = std::ranges::find(entries_, extract_geometry(measurement), &Entry::geometry);
            result.warning = "measuring…";
            if (entry != entries_.end() && entry->result) result = *entry->result;
        }
        results.push_back({measurement, std::move(result)});
    }
    return results;
}

std::size_t EarthworkCache::count_completed_entries() const {
    return static_cast<std::size_t>(
        std::ranges::count_if(entries_, [](const Entry& entry) { return entry.result.has_value(); }));
}

}  // namespace cairn
