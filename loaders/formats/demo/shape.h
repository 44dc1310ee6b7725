#pragma once

#include "loaders/formats/demo/survey_point.h"
#include "octree/core/box.h"

namespace cairn {

/// A surface on the demo terrain: part of a tree, a house or the bridge.
struct Shape {
    enum class Type : std::uint8_t {
        // Surfaces of revolution about the vertical axis through `origin`: `axis_u.x` is the radius and `axis_v.z` the
        // height.
        conifer,
        crown,
        trunk,
        // Planar surfaces spanned by `axis_u` and `axis_v` from `origin`. The normal is `axis_u` × `axis_v`.
        wall,
        roof,
        slab,
        gable,  ///< A triangle with base `axis_u`, whose apex is `axis_v` above the midpoint of the base.
    };

    Type type;
    SurveyClass classification;
    glm::vec3 origin;
    glm::vec3 axis_u;
    glm::vec3 axis_v;
    glm::vec3 color;

    float compute_area() const;
    Box compute_bounds() const;

    /// For any `index`, the samples 0 to `index` cover the surface evenly.
    SurveyPoint sample_point(std::uint32_t index, std::uint32_t seed) const;
};

}  // namespace cairn
