#include "octree/index/input_sample.h"

#include "octree/core/executor.h"
#include "octree/core/percentile.h"
#include "octree/core/stopwatch.h"

#include <algorithm>
#include <atomic>
#include <cmath>

namespace cairn {
namespace {

constexpr double time_limit_ms = 150;

/// Each round samples intervals across the entire input, so the sample stays uniform if sampling stops early.
constexpr std::size_t round_count = 512;
constexpr std::size_t intervals_per_round = 8;

/// May exceed the core count, because samplers are I/O-bound on a remote server or an uncached disk.
constexpr std::size_t sampler_count = 16;

/// With a high-latency server, only the first rounds complete within `time_limit_ms`.
constexpr std::size_t min_initial_points_per_interval = 128;

/// Larger coordinates are sentinel values.
constexpr double max_coordinate = 1e30;

/// A point is an outlier if its distance from the trimmed bounds exceeds their size times this factor.
constexpr double outlier_distance_factor = 4;

std::size_t reverse_bits(std::size_t round_index) {
    std::size_t reversed_index = 0;
    for (std::size_t bit = 1; bit < round_count; bit *= 2)
        reversed_index = reversed_index * 2 + ((round_index & bit) != 0 ? 1 : 0);
    return reversed_index;
}

std::vector<std::byte> sample_records(const PointReader& reader, std::size_t point_count, const TaskContext& task) {
    std::vector<std::vector<std::byte>> samples(round_count);
    const auto make_append_sink = [](std::vector<std::byte>& sample) {
        return [&sample](std::span<const std::byte> records) {
            sample.insert(sample.end(), records.begin(), records.end());
        };
    };
    // The subsequent full read reports corrupt data.
    const auto run_ignoring_errors = [&](const auto& operation) {
        try {
            task.throw_if_cancelled();
            operation();
        } catch (const Error&) {
            return;
        }
    };

    const Stopwatch stopwatch;
    std::atomic<std::size_t> next_round_index = 0;
    if (reader.get_description().estimated_point_count <= point_count) {
        for (std::size_t chunk_index = 0; chunk_index < reader.get_description().chunk_count; ++chunk_index) {
            run_ignoring_errors([&] { reader.read(chunk_index, make_append_sink(samples.front())); });
        }
    } else {
        const auto run_rounds = [&](const TaskContext& /*job_context*/) {
            for (std::size_t round_index = next_round_index++;
                 round_index < round_count &&
                 (round_index < sampler_count || stopwatch.get_elapsed_ms() < time_limit_ms);
                 round_index = next_round_index++) {
                std::array<Interval, intervals_per_round> intervals{};
                for (std::size_t i = 0; i < intervals.size(); ++i) {
                    intervals[i] = make_unit_subinterval(i * round_count + reverse_bits(round_index),
                                                         round_count * intervals_per_round);
                }
                const std::size_t points_per_interval =
                    std::max(point_count / (round_count * intervals_per_round) + 1,
                             round_index < sampler_count ? min_initial_points_per_interval : 0);
                run_ignoring_errors(
                    [&] { reader.sample(intervals, points_per_interval, make_append_sink(samples[round_index])); });
            }
        };
        Executor executor;
        std::array<Job<void>, sampler_count> samplers;
        for (Job<void>& sampler : samplers) sampler = executor.start_job(run_rounds);
        for (Job<void>& sampler : samplers) sampler.take_result();
    }
    std::vector<std::byte> all_records;
    for (const std::vector<std::byte>& sample : samples) make_append_sink(all_records)(sample);
    return all_records;
}

/// Returns the range of `values` without no-data sentinels and outliers.
Interval compute_coordinate_range(std::vector<double> values) {
    if (values.empty()) return {};
    // A no-data sentinel can be too frequent to trim by rank.
    for (const double extreme_value : {std::ranges::min(values), std::ranges::max(values)}) {
        const auto count = static_cast<std::size_t>(std::ranges::count(values, extreme_value));
        if (count > values.size() / 200 + 4 && count < values.size() / 3) std::erase(values, extreme_value);
    }
    return compute_trimmed_range(values, std::min<std::size_t>(values.size() / 20, 5));
}

Box compute_inlier_bounds(std::span<const glm::dvec3> positions, const CoordinateSystem& coordinate_system) {
    Box trimmed_bounds;
    for (int axis = 0; axis < 3; ++axis) {
        std::vector<double> values(positions.size());
        std::ranges::transform(positions, values.begin(), [&](const glm::dvec3& point) { return point[axis]; });
        const Interval range = compute_coordinate_range(std::move(values));
        trimmed_bounds.min[axis] = range.low;
        trimmed_bounds.max[axis] = range.high;
    }
    const glm::dvec3 axis_scale = coordinate_system.get_axis_scale(trimmed_bounds.get_center());
    const glm::dvec3 margin =
        Box{{}, trimmed_bounds.size() * axis_scale}.get_max_edge_length() * outlier_distance_factor / axis_scale;
    if (!(margin.z > 0)) return Box::from_points(positions);
    Box inlier_bounds;
    for (const glm::dvec3& position : positions) {
        if (Box{trimmed_bounds.min - margin, trimmed_bounds.max + margin}.contains(position))
            inlier_bounds.expand(position);
    }
    return inlier_bounds;
}

}  // namespace

InputSample sample_input(const PointReader& reader, std::size_t point_count, const TaskContext& task) {
    InputSample result{Bytes::adopt(sample_records(reader, point_count, task)), {}, {}};
    const PointBatch batch = reader.get_layout().view_records(result.records);
    result.positions = batch.read_positions();
    std::erase_if(result.positions, [](const glm::dvec3& point) { return !(glm::length(point) < max_coordinate); });
    result.inlier_bounds = compute_inlier_bounds(result.positions, reader.get_info().coordinate_system);
    return result;
}

namespace {

/// Returns the start of an interval of `length` that contains `range`, on the coarsest lattice that allows it. A few
/// noise points below the data then leave the finer cells, and so the level of each point, unchanged.
double align_to_lattice(const Interval& range, double length) {
    // Keeps a plane at zero off the cell boundaries of all levels.
    const double phase = -length / 12;
    for (const double step : {length / 4, length / 8, length / 16}) {
        const double start = std::floor((range.low - phase) / step) * step + phase;
        if (start <= range.low && start + length >= range.high) return start;
    }
    return range.low;
}

}  // namespace

Box compute_expected_cube(const InputSample& sample, const CloudInfo& info) {
    const Box inlier_bounds = sample.inlier_bounds.empty() ? Box{glm::dvec3(0), glm::dvec3(0)} : sample.inlier_bounds;
    const glm::dvec3 axis_scale = info.coordinate_system.get_axis_scale(inlier_bounds.get_center());
    const auto compute_edge_length = [&](const Box& box) {
        return Box{box.min * axis_scale, box.max * axis_scale}.get_max_edge_length();
    };

    // A sample slightly underestimates the bounds. Prefer `info.bounds` if it is consistent with the sample.
    Box box = info.bounds;
    box.expand(inlier_bounds);
    const bool has_plausible_bounds = !info.bounds.empty() &&
                                      compute_edge_length(box) <= compute_edge_length(info.bounds) * 1.01 &&
                                      compute_edge_length(box) <= compute_edge_length(inlier_bounds) * 3;
    if (!has_plausible_bounds) box = inlier_bounds;
    const double edge_length = compute_edge_length(box) > 1 / max_coordinate ? compute_edge_length(box) : 1;
    const double margin = std::max(edge_length * (has_plausible_bounds ? 1e-4 : 0.02),
                                   glm::length(box.get_center() * axis_scale) * 1e-12);
    const glm::dvec3 size = (edge_length + 2 * margin) / axis_scale;
    glm::dvec3 min = box.min - margin / axis_scale;
    min.z = align_to_lattice({min.z, box.max.z + margin / axis_scale.z}, size.z);
    return {min, min + size};
}

}  // namespace cairn
