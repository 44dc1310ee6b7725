#include "octree/measure/earthwork.h"

#include "octree/measure/height_grid.h"
#include "octree/stream/point_query.h"

#include <fmt/format.h>
#include <glm/matrix.hpp>

#include <mutex>

namespace cairn {
namespace {

constexpr double min_reliable_coverage = 0.9;

/// A local coordinate frame in true lengths, centered on an outline, with heights relative to the base plane.
class BaseFrame {
public:
    BaseFrame(const Measurement& measurement, const DistanceMetric& metric)
        : origin_(compute_centroid(measurement.points)),
          scale_(metric.get_scale(origin_)),
          level_axes_(metric.get_level_axes(origin_)) {
        if (measurement.base_height) {
            origin_ += get_up() * (*measurement.base_height - metric.get_height(origin_));
            return;
        }
        // Least-squares plane fit.
        glm::dmat2 covariance(0);
        glm::dvec2 height_covariance(0);
        for (const glm::dvec3& point : measurement.points) {
            const glm::dvec3 offset = to_level_vector(point - origin_);
            covariance += glm::outerProduct(glm::dvec2(offset), glm::dvec2(offset));
            height_covariance += glm::dvec2(offset) * offset.z;
        }
        gradient_ = glm::inverse(covariance) * height_covariance;
    }

    glm::dvec3 operator()(const glm::dvec3& point) const {
        const glm::dvec3 offset = to_level_vector(point - origin_);
        return {offset.x, offset.y, offset.z - glm::dot(gradient_, glm::dvec2(offset))};
    }

    const glm::dvec3& get_up() const { return level_axes_[2]; }
    glm::dvec3 to_level_vector(const glm::dvec3& vector) const { return (vector * scale_) * level_axes_; }

private:
    glm::dvec3 origin_;
    glm::dvec3 scale_;
    glm::dmat3 level_axes_;
    glm::dvec2 gradient_{0};
};

/// Returns a region that contains the part of `cube` that is above or below `outline`. Exact if `up` is the z axis.
Clip make_prism_region(std::span<const glm::dvec3> outline, const glm::dvec3& up, const Box& cube) {
    if (up.x == 0 && up.y == 0) return {.polygon = {outline.begin(), outline.end()}};
    Box bounds;
    for (const glm::dvec3& vertex : outline) {
        for (const glm::dvec3& corner : cube.get_corners()) bounds.expand(vertex + up * glm::dot(corner - vertex, up));
    }
    return {.box = bounds};
}

/// Returns the region that was read, in the coordinates of the source.
Box add_surface(const Measurement& measurement, const MeasurementContext& context, std::size_t source_index,
                const BaseFrame& frame, HeightGrid& grid, const TaskContext& task) {
    const TreeSourcePtr& source = context.sources[source_index];
    const TreeInfo& info = source->get_info();
    const glm::dmat3 rotation =
        context.source_rotations.empty() ? glm::dmat3(1) : context.source_rotations[source_index];
    std::vector<glm::dvec3> source_outline = measurement.points;
    for (glm::dvec3& vertex : source_outline) vertex = vertex * rotation;
    const PointQuery query{.filter = context.filter,
                           .region = make_prism_region(source_outline, frame.get_up() * rotation, info.cube)};
    const bool has_sized_elements = info.get_element_size() > 0;
    const bool is_distance_field = info.traits.has_signed_distances;
    glm::dvec3 half_element_size(0);
    for (int edge = 0; edge < 3; ++edge)
        half_element_size += glm::abs(frame.to_level_vector(rotation * info.element_edges[edge])) / 2.0;
    std::mutex mutex;
    const auto add_batch = [&](const PointBatch& batch) {
        const std::vector<glm::dvec3> points = batch.read_positions();
        const std::vector<double> distances =
            is_distance_field ? batch.read_values(batch.attributes.front()) : std::vector<double>{};
        const std::scoped_lock lock(mutex);
        for (std::size_t i = 0; i < points.size(); ++i) {
            const glm::dvec3 position = frame(rotation * points[i]);
            if (query.region.has_box() && !grid.is_within_outline(position)) continue;
            if (!has_sized_elements) {
                grid.add(position);
            } else if (!is_distance_field || distances[i] < 0) {
                grid.raise_height(position + glm::dvec3(0, 0, half_element_size.z), half_element_size);
            }
        }
    };
    const Diagnostics diagnostics = query_points(source, query, add_batch, task);
    if (diagnostics.size() > info.diagnostics.size()) throw_diagnostic(diagnostics.back());
    return query.region.get_bounds().intersect(info.bounds.empty() ? info.cube : info.bounds);
}

std::string format_warnings(const HeightGrid::Statistics& statistics, const MeasurementContext& context,
                            std::span<const Box> regions) {
    std::vector<std::string> warnings;
    const auto is_filtered = [&](const TreeSourcePtr& source) {
        return source->get_info().get_applicable_filter(context.filter).has_attribute_filters();
    };
    const auto is_clipped = [&](const Box& region) {
        return context.filter.clip.classify_overlap(region) != Overlap::full;
    };
    if (std::ranges::any_of(context.sources, is_filtered)) warnings.emplace_back("filtered");
    if (std::ranges::any_of(regions, is_clipped)) warnings.emplace_back("clipped");
    if (statistics.coverage_fraction < min_reliable_coverage)
        warnings.push_back(fmt::format("only {:.0f}% of the outline has points", 100 * statistics.coverage_fraction));
    return fmt::to_string(fmt::join(warnings, "; "));
}

}  // namespace

MeasurementResult measure_earthwork(const Measurement& measurement, const MeasurementContext& context,
                                    const TaskContext& task) {
    const DistanceMetric metric(context.coordinate_system);
    MeasurementResult result = evaluate_measurement(measurement, metric);
    if (result.quantities.empty()) return result;
    const double area = result.quantities.front().value;
    if (!(area > 0)) return {result.quantities, "the outline has no area"};
    if (context.source_error) return {result.quantities, context.source_error->to_string()};

    const BaseFrame frame(measurement, metric);
    std::vector<glm::dvec2> outline;
    std::ranges::transform(measurement.points, std::back_inserter(outline), frame);
    HeightGrid grid(std::move(outline));
    std::vector<Box> regions;
    for (std::size_t i = 0; i < context.sources.size(); ++i) {
        const Interval progress_range = make_unit_subinterval(i, context.sources.size());
        regions.push_back(add_surface(measurement, context, i, frame, grid,
                                      task.make_subtask(progress_range.low, progress_range.high)));
    }

    const std::optional<HeightGrid::Statistics> statistics = grid.compute_statistics();
    if (!statistics) return {result.quantities, "no data is visible within the outline"};
    result.quantities.insert(
        result.quantities.begin(),
        {{"cut", Dimension::volume, statistics->mean_positive_height * area},
         {"fill", Dimension::volume, statistics->mean_negative_depth * area},
         {"net", Dimension::volume, (statistics->mean_positive_height - statistics->mean_negative_depth) * area}});
    result.quantities.push_back({"covered", Dimension::percent, 100 * statistics->coverage_fraction});
    result.warning = format_warnings(*statistics, context, regions);
    return result;
}

std::vector<EvaluatedMeasurement> measure_all(std::span<const Measurement> measurements,
                                              const MeasurementContext& context, const TaskContext& task) {
    std::vector<EvaluatedMeasurement> results;
    for (const Measurement& measurement : measurements) {
        const Interval progress_range = make_unit_subinterval(results.size(), measurements.size());
        results.push_back(
            {measurement,
             measurement.kind == MeasurementKind::volume
                 ? measure_earthwork(measurement, context, task.make_subtask(progress_range.low, progress_range.high))
                 : evaluate_measurement(measurement, DistanceMetric(context.coordinate_system))});
    }
    return results;
}

}  // namespace cairn
