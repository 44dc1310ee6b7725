#pragma once

#include "octree/reader/point_reader.h"

namespace cairn {

/// A sample from across the entire input of a reader, taken before the full read.
struct InputSample {
    Bytes records;
    std::vector<glm::dvec3> positions;  ///< The finite positions of `records`.
    Box inlier_bounds;                  ///< The bounds of `positions`, excluding outliers.
};

/// Samples about `point_count` points, or fewer if sampling reaches its time limit.
InputSample sample_input(const PointReader& reader, std::size_t point_count, const TaskContext& task);

/// Returns a box that is expected to contain all inliers. The box is a cube after axis scaling.
Box compute_expected_cube(const InputSample& sample, const CloudInfo& info);

}  // namespace cairn
