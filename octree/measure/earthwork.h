#pragma once

#include "octree/core/task_context.h"
#include "octree/measure/measurement.h"
#include "octree/tree/tree_source.h"

namespace cairn {

/// The data that measurements are evaluated against.
struct MeasurementContext {
    std::vector<TreeSourcePtr> sources;
    PointFilter filter;
    CoordinateSystem coordinate_system;
    /// Why `sources` is incomplete, if it is. Volume measurements then report this instead of a volume.
    std::optional<Diagnostic> source_error{};
    /// For each of `sources`, the rotation from its coordinates to those of the measurements. Empty if none is rotated.
    std::vector<glm::dmat3> source_rotations{};

    bool operator==(const MeasurementContext&) const = default;
};

/// Returns the cut (above the base) and fill (below the base) of a volume measurement, followed by its other
/// quantities. Reads all data within the outline that passes `context.filter`, at full density. Uses the mean height of
/// points and the top of voxels. Blocking. Throws if any of the data cannot be read.
MeasurementResult measure_earthwork(const Measurement& measurement, const MeasurementContext& context,
                                    const TaskContext& task);

/// Evaluates `measurements` of any kind, including volumes.
std::vector<EvaluatedMeasurement> measure_all(std::span<const Measurement> measurements,
                                              const MeasurementContext& context, const TaskContext& task);

}  // namespace cairn
