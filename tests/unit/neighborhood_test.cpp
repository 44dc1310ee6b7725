#include "octree/draw/neighborhood.h"

#include <glm/geometric.hpp>
#include <glm/vec3.hpp>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <random>

namespace cairn::test {
namespace {

RC_GTEST_PROP(Neighborhood, RadiusMatchesExhaustiveSearch, (unsigned seed)) {
    std::mt19937 generator(seed);
    std::vector<glm::vec3> points(1 + generator() % 700);
    NeighborhoodInput input{points.size(), {}, std::vector<float>(points.size())};
    for (glm::vec3& point : points) {
        // A coarse grid makes some points coincide.
        for (int axis = 0; std::vector<float>& coordinates : input.positions)
            coordinates.push_back(point[axis++] = static_cast<float>(generator() % 16) / 16);
    }
    const Neighborhoods neighborhoods = measure_neighborhoods(input);
    for (std::size_t i = 0; i < points.size(); i += 7) {
        std::vector<float> distances;
        for (const glm::vec3& other : points) {
            if (other != points[i]) distances.push_back(glm::distance(other, points[i]));
        }
        std::ranges::sort(distances);
        if (distances.size() < neighbor_count) {
            RC_ASSERT(neighborhoods.radii[i] > 1000.0F);
        } else {
            RC_ASSERT(neighborhoods.radii[i] > 0.99F * distances[neighbor_count - 1]);
            RC_ASSERT(neighborhoods.radii[i] < 1.01F * max_radius_error * distances[neighbor_count - 1]);
        }
    }
}

}  // namespace
}  // namespace cairn::test
