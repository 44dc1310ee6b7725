#pragma once

#include <glm/vec3.hpp>

#include <span>
#include <vector>

namespace cairn {

/// A position in a sample of a point cloud.
struct WeightedPosition {
    glm::dvec3 position{0};
    double weight = 1;  ///< Proportional to the number of points that the position represents.
};

/// Returns the extreme positions of the dense part of `sample`, which excludes isolated points and a sparse far field.
/// A sample of uniform density is dense throughout. Distances are measured after multiplying by `axis_scale`. Returns
/// an empty vector if `sample` is too small to estimate densities.
std::vector<glm::dvec3> compute_dense_outline(std::vector<WeightedPosition> sample,
                                              const glm::dvec3& axis_scale = glm::dvec3(1));

}  // namespace cairn
