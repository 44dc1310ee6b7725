#pragma once

#include <glm/vec3.hpp>

#include <vector>

namespace cairn {

class Tree;

/// Finds the dense part of a tree. If the source does not state it, weights a sample of the root with the point counts
/// of the first hierarchy page. Later pages and nodes are ignored, so the result does not depend on what a view loads.
class DenseOutlineEstimator {
public:
    /// The point count of a node, and its children.
    struct CountNode {
        unsigned octant = 0;
        double point_count = 0;
        std::vector<CountNode> children{};
    };

    /// Must be called after loads have been applied to `tree`, and before further loads are requested.
    void update(const Tree& tree);

    /// Returns the extreme points of the dense part in tree coordinates, or an empty vector if they are unknown.
    const std::vector<glm::dvec3>& get_outline() const { return outline_; }

private:
    bool has_counts_ = false;
    bool is_done_ = false;
    CountNode counts_;
    std::vector<glm::dvec3> outline_;
};

}  // namespace cairn
