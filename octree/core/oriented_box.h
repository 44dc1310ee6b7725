#pragma once

#include "octree/core/box.h"
#include "octree/core/octant.h"

#include <glm/mat3x3.hpp>
#include <glm/mat4x4.hpp>

namespace cairn {

/// A box after an affine transform.
struct OrientedBox {
    glm::dvec3 origin{0};
    glm::dmat3 edges{1};

    static OrientedBox from_box(const Box& box, const glm::dmat4& transform = glm::dmat4(1)) {
        const glm::dmat3 axes(transform);
        const glm::dvec3 size = box.size();
        return {transform * glm::dvec4(box.min, 1), {axes[0] * size.x, axes[1] * size.y, axes[2] * size.z}};
    }

    /// `index` uses the octant numbering, 4x + 2y + z.
    glm::dvec3 get_corner(unsigned index) const { return origin + edges * glm::dvec3(decode_octant(index)); }

    std::array<glm::dvec3, 8> get_corners() const {
        return {get_corner(0), get_corner(1), get_corner(2), get_corner(3),
                get_corner(4), get_corner(5), get_corner(6), get_corner(7)};
    }

    Box get_bounds() const {
        Box box{origin, origin};
        for (int axis = 0; axis < 3; ++axis) {
            box.min += glm::min(edges[axis], 0.0);
            box.max += glm::max(edges[axis], 0.0);
        }
        return box;
    }
};

}  // namespace cairn
