#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace cairn {

inline constexpr int neighbor_count = 8;

/// The search is approximate, which makes it faster: a radius may exceed the true one by this factor.
inline constexpr float max_radius_error = 1.3F;

/// Points in an order that keeps near points together, such as Morton order. Coordinates are of the order of 1.
struct NeighborhoodInput {
    std::size_t count = 0;
    std::array<std::vector<float>, 3> positions;
    std::vector<float> refinement_flags;  ///< 1 for a point in a region that has finer data, otherwise 0.
};

/// Statistics of each point with its `neighbor_count` nearest neighbors. Coincident points are not neighbors.
struct Neighborhoods {
    /// The largest value of each byte of `score_sums`.
    static constexpr int max_score_sum = 252;

    /// The scores of a neighborhood. λ1 ≥ λ2 ≥ λ3 are the eigenvalues of its covariance matrix.
    enum class Score : std::uint8_t {
        planarity,         ///< 0 on a line, and 1 from about λ2 = λ1 / 7.
        thickness,         ///< 0 on a plane, and 1 if λ3 is as large as λ1.
        regularity,        ///< The distance to the nearest neighbor, divided by the radius.
        refined_fraction,  ///< The point's refinement flag.
    };

    /// The distance to the farthest neighbor. Very large if there are too few points.
    std::vector<float> radii;
    std::vector<float> neighbor_radii;  ///< The harmonic mean of the neighbors' radii.
    std::vector<std::int32_t> score_sums;
    std::array<std::vector<float>, 3> normals;  ///< Unit length, with either sign.

    /// Returns the mean of `score` over point `index` and its neighbors.
    float get_mean_score(std::size_t index, Score score) const {
        const auto sum = static_cast<std::uint32_t>(score_sums[index]) >> (8U * static_cast<unsigned>(score)) & 255U;
        return static_cast<float>(sum) * (1.0F / max_score_sum);
    }
};

/// Pads the vectors of `input` and of the result beyond the point count.
Neighborhoods measure_neighborhoods(NeighborhoodInput& input);

}  // namespace cairn
