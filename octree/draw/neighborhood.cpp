#include "octree/draw/neighborhood.h"

#include <algorithm>
#include <bit>
#include <span>

// Highway compiles this file once per instruction set, and selects one at run time.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "octree/draw/neighborhood.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cairn::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// The branching factor of the bounding volume hierarchy, and the number of points in a leaf.
constexpr std::size_t group_size = 8;

constexpr hn::CappedTag<float, group_size> float_tag;
constexpr hn::RebindToSigned<decltype(float_tag)> int_tag;
using Floats = hn::Vec<decltype(float_tag)>;
using Ints = hn::Vec<decltype(int_tag)>;
using Floats3 = std::array<Floats, 3>;

/// A search key is a squared distance whose low mantissa bits hold the neighbor's index, relative to the query's
/// window.
constexpr int key_index_bits = 17;
constexpr std::size_t window_size = std::size_t{1} << key_index_bits;
constexpr float max_squared_distance = 1e12F;
constexpr float min_squared_distance = 1e-14F;
constexpr float padding_coordinate = 1e9F;

HWY_INLINE Floats broadcast(float value) {
    return hn::Set(float_tag, value);
}

HWY_INLINE Floats compute_dot_product(const Floats3& a, const Floats3& b) {
    return hn::MulAdd(a[0], b[0], hn::MulAdd(a[1], b[1], hn::Mul(a[2], b[2])));
}

HWY_INLINE Floats3 load_vectors(const std::array<std::vector<float>, 3>& axes, std::size_t index) {
    return {hn::LoadU(float_tag, &axes[0][index]), hn::LoadU(float_tag, &axes[1][index]),
            hn::LoadU(float_tag, &axes[2][index])};
}

HWY_INLINE Floats3 broadcast_vector(const std::array<std::vector<float>, 3>& axes, std::size_t index) {
    return {broadcast(axes[0][index]), broadcast(axes[1][index]), broadcast(axes[2][index])};
}

/// Returns the squared distance between the boxes [`min_a`, `max_a`] and [`min_b`, `max_b`].
HWY_INLINE Floats compute_squared_gap(const Floats3& min_a, const Floats3& max_a, const Floats3& min_b,
                                      const Floats3& max_b) {
    const auto compute_gap = [&](std::size_t axis) HWY_ATTR {
        return hn::Max(hn::Max(hn::Sub(min_a[axis], max_b[axis]), hn::Sub(min_b[axis], max_a[axis])), broadcast(0));
    };
    const Floats3 gap{compute_gap(0), compute_gap(1), compute_gap(2)};
    return compute_dot_product(gap, gap);
}

/// One level of the hierarchy. Box i bounds entries [i * `group_size`, (i + 1) * `group_size`) of the level below.
struct BoxLevel {
    std::array<std::vector<float>, 3> min;
    std::array<std::vector<float>, 3> max;
};

std::size_t round_up_to_groups(std::size_t count) {
    return (count + group_size - 1) / group_size * group_size;
}

/// Returns the levels from the leaves up. The last has one group of boxes.
std::vector<BoxLevel> build_hierarchy(const std::array<std::vector<float>, 3>& positions, std::size_t count) {
    std::vector<BoxLevel> levels;
    while (levels.empty() || count > group_size) {
        BoxLevel level;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const std::vector<float>& lows = levels.empty() ? positions[axis] : levels.back().min[axis];
            const std::vector<float>& highs = levels.empty() ? positions[axis] : levels.back().max[axis];
            level.min[axis].assign(round_up_to_groups(round_up_to_groups(count) / group_size), padding_coordinate);
            level.max[axis].assign(level.min[axis].size(), -padding_coordinate);
            for (std::size_t i = 0; i < count; ++i) {
                level.min[axis][i / group_size] = std::min(level.min[axis][i / group_size], lows[i]);
                level.max[axis][i / group_size] = std::max(level.max[axis][i / group_size], highs[i]);
            }
        }
        levels.push_back(std::move(level));
        count = round_up_to_groups(count) / group_size;
    }
    return levels;
}

/// Finds the nearest neighbors of one vector of consecutive points, from their own leaf outward.
class NeighborSearch {
public:
    HWY_INLINE NeighborSearch(const NeighborhoodInput& input, std::span<const BoxLevel> levels, std::size_t first)
        : input_(&input),
          levels_(levels),
          window_start_(std::max(first, window_size / 2) / group_size * group_size - window_size / 2),
          points_(load_vectors(input.positions, first)),
          box_min_(broadcast_vector(levels[0].min, first / group_size)),
          box_max_(broadcast_vector(levels[0].max, first / group_size)) {
        keys_.fill(make_key(broadcast(max_squared_distance), first));
        std::size_t index = first / group_size;
        insert_leaf(index);
        for (std::size_t level = 0; level < levels.size(); ++level, index /= group_size)
            search_group(level, index / group_size * group_size, index % group_size);
    }

    /// `rank` is 0 for the nearest neighbor.
    HWY_INLINE Floats get_distance(std::size_t rank) const { return hn::Sqrt(keys_[rank]); }

    HWY_INLINE Ints get_index(std::size_t rank) const {
        return hn::Add(hn::And(hn::BitCast(int_tag, keys_[rank]), hn::Set(int_tag, window_size - 1)),
                       hn::Set(int_tag, static_cast<std::int32_t>(window_start_)));
    }

private:
    HWY_INLINE Floats get_search_bound() const {
        return hn::Mul(keys_.back(), broadcast(1 / (max_radius_error * max_radius_error)));
    }

    HWY_INLINE Floats make_key(Floats squared_distance, std::size_t index) const {
        return hn::Or(hn::AndNot(hn::BitCast(float_tag, hn::Set(int_tag, window_size - 1)), squared_distance),
                      hn::BitCast(float_tag, hn::Set(int_tag, static_cast<std::int32_t>(index - window_start_))));
    }

    HWY_INLINE void insert_leaf(std::size_t leaf) {
        if (leaf * group_size - window_start_ >= window_size) return;
        std::array<Floats, neighbor_count> keys = keys_;
        for (std::size_t index = leaf * group_size; index < std::min((leaf + 1) * group_size, input_->count); ++index) {
            const Floats3 other = broadcast_vector(input_->positions, index);
            const Floats3 offset{hn::Sub(other[0], points_[0]), hn::Sub(other[1], points_[1]),
                                 hn::Sub(other[2], points_[2])};
            const Floats squared_distance = compute_dot_product(offset, offset);
            const Floats key = make_key(hn::IfThenElse(hn::Lt(squared_distance, broadcast(min_squared_distance)),
                                                       broadcast(2 * max_squared_distance), squared_distance),
                                        index);
#pragma GCC unroll 8
            for (std::size_t rank = neighbor_count - 1; rank > 0; --rank)
                keys[rank] = hn::Min(keys[rank], hn::Max(keys[rank - 1], key));
            keys[0] = hn::Min(keys[0], key);
        }
        keys_ = keys;
    }

    /// Searches the boxes of `level` from index `first`, except for the one at `skipped_offset`.
    void search_group(std::size_t level, std::size_t first, std::size_t skipped_offset) {
        const BoxLevel& boxes = levels_[level];
        const Floats max_key = hn::MaxOfLanes(float_tag, get_search_bound());
        unsigned near_mask = 0;
        for (std::size_t offset = 0; offset < group_size; offset += hn::Lanes(float_tag)) {
            const Floats gaps = compute_squared_gap(load_vectors(boxes.min, first + offset),
                                                    load_vectors(boxes.max, first + offset), box_min_, box_max_);
            std::array<std::uint8_t, 8> mask_bytes{};
            hn::StoreMaskBits(float_tag, hn::Lt(gaps, max_key), mask_bytes.data());
            near_mask |= unsigned{mask_bytes[0]} << offset;
        }
        for (near_mask &= ~(1U << skipped_offset); near_mask != 0; near_mask &= near_mask - 1) {
            const std::size_t index = first + static_cast<std::size_t>(std::countr_zero(near_mask));
            const Floats gaps = compute_squared_gap(broadcast_vector(boxes.min, index),
                                                    broadcast_vector(boxes.max, index), points_, points_);
            if (hn::AllFalse(float_tag, hn::Lt(gaps, get_search_bound()))) continue;
            if (level == 0) {
                insert_leaf(index);
            } else {
                search_group(level - 1, index * group_size, group_size);
            }
        }
    }

    const NeighborhoodInput* input_;
    std::span<const BoxLevel> levels_;
    std::size_t window_start_;
    Floats3 points_;
    Floats3 box_min_;
    Floats3 box_max_;
    std::array<Floats, neighbor_count> keys_{};  ///< Ascending.
};

HWY_INLINE Floats3 compute_cross_product(const Floats3& a, const Floats3& b) {
    return {hn::MulSub(a[1], b[2], hn::Mul(a[2], b[1])), hn::MulSub(a[2], b[0], hn::Mul(a[0], b[2])),
            hn::MulSub(a[0], b[1], hn::Mul(a[1], b[0]))};
}

/// Returns the scatter matrix of the points at `first` and their neighbors, in units of `radius`.
HWY_INLINE std::array<Floats3, 3> compute_scatter(const NeighborhoodInput& input, const NeighborSearch& search,
                                                  std::size_t first, Floats radius) {
    const Floats3 points = load_vectors(input.positions, first);
    const Floats scale = hn::Div(broadcast(1), radius);
    Floats3 sum{broadcast(0), broadcast(0), broadcast(0)};
    std::array<Floats3, 3> scatter{sum, sum, sum};
    for (std::size_t rank = 0; rank < neighbor_count; ++rank) {
        Floats3 offset{};
#pragma GCC unroll 3
        for (std::size_t row = 0; row < 3; ++row) {
            const Floats neighbor = hn::GatherIndex(float_tag, input.positions[row].data(), search.get_index(rank));
            offset[row] = hn::Mul(hn::Sub(neighbor, points[row]), scale);
            sum[row] = hn::Add(sum[row], offset[row]);
#pragma GCC unroll 3
            for (std::size_t column = 0; column <= row; ++column)
                scatter[row][column] = hn::MulAdd(offset[row], offset[column], scatter[row][column]);
        }
    }
    for (std::size_t row = 0; row < 3; ++row) {
        for (std::size_t column = 0; column <= row; ++column) {
            scatter[column][row] = scatter[row][column] = hn::NegMulAdd(
                hn::Mul(sum[row], broadcast(1.0F / (neighbor_count + 1))), sum[column], scatter[row][column]);
        }
    }
    return scatter;
}

/// The normal is the dominant eigenvector of the scatter matrix's `adjugate`. Two power iterations approximate it.
HWY_INLINE Floats3 compute_normal(const std::array<Floats3, 3>& adjugate) {
    Floats3 start = adjugate[0];
    Floats max_diagonal = adjugate[0][0];
    for (std::size_t row = 1; row < 3; ++row) {
        const auto is_larger = hn::Gt(adjugate[row][row], max_diagonal);
        max_diagonal = hn::Max(max_diagonal, adjugate[row][row]);
        for (std::size_t axis = 0; axis < 3; ++axis)
            start[axis] = hn::IfThenElse(is_larger, adjugate[row][axis], start[axis]);
    }
    const Floats3 normal{compute_dot_product(adjugate[0], start), compute_dot_product(adjugate[1], start),
                         compute_dot_product(adjugate[2], start)};
    const Floats length = hn::Sqrt(hn::Add(compute_dot_product(normal, normal), broadcast(1e-30F)));
    return {hn::Div(normal[0], length), hn::Div(normal[1], length), hn::Div(normal[2], length)};
}

/// Packs scores from 0 to 1 into bytes, leaving capacity for the sum over a neighborhood.
HWY_INLINE Ints pack_scores(const std::array<Floats, 4>& scores) {
    constexpr int max_score = Neighborhoods::max_score_sum / (neighbor_count + 1);
    Ints packed = hn::Zero(int_tag);
    for (int shift = 0; const Floats& score : scores) {
        const Floats clamped = hn::Min(hn::Max(score, broadcast(0)), broadcast(1));
        packed = hn::Or(packed, hn::ShiftLeftSame(hn::NearestInt(hn::Mul(clamped, broadcast(max_score))), shift));
        shift += 8;
    }
    return packed;
}

void measure_all_points(NeighborhoodInput& input, Neighborhoods& output) {
    const std::size_t count = input.count;
    const std::size_t padded_count = round_up_to_groups(count);
    const std::vector<BoxLevel> levels = build_hierarchy(input.positions, count);
    // Copies of the last point do not widen the search of the last vector.
    for (std::vector<float>& axis : input.positions) axis.resize(padded_count, axis.back());
    input.refinement_flags.resize(padded_count, input.refinement_flags.back());
    output.radii.resize(padded_count);
    output.neighbor_radii = output.normals[0] = output.normals[1] = output.normals[2] = output.radii;
    output.score_sums.resize(padded_count);
    std::vector<std::int32_t> scores(padded_count);
    std::vector<std::int32_t> neighbor_indices(padded_count * neighbor_count);
    const std::size_t lane_count = hn::Lanes(float_tag);

    for (std::size_t first = 0; first < padded_count; first += lane_count) {
        const NeighborSearch search(input, levels, first);
        for (std::size_t rank = 0; rank < neighbor_count; ++rank)
            hn::StoreU(search.get_index(rank), int_tag, &neighbor_indices[first * neighbor_count + rank * lane_count]);
        const Floats radius = search.get_distance(neighbor_count - 1);
        hn::StoreU(radius, float_tag, &output.radii[first]);

        const auto [x, y, z] = compute_scatter(input, search, first, radius);
        const std::array adjugate{compute_cross_product(y, z), compute_cross_product(z, x),
                                  compute_cross_product(x, y)};
        const Floats trace = hn::Add(hn::Add(x[0], y[1]), hn::Add(z[2], broadcast(1e-6F)));
        const Floats minor_sum =
            hn::Add(hn::Add(adjugate[0][0], adjugate[1][1]), hn::Add(adjugate[2][2], broadcast(1e-4F)));
        const Floats determinant = compute_dot_product(x, adjugate[0]);
        hn::StoreU(pack_scores({hn::Div(hn::Mul(minor_sum, broadcast(9)), hn::Mul(trace, trace)),
                                hn::Div(hn::Mul(determinant, broadcast(9)), hn::Mul(minor_sum, trace)),
                                hn::Div(search.get_distance(0), radius),
                                hn::LoadU(float_tag, &input.refinement_flags[first])}),
                   int_tag, &scores[first]);
        for (std::size_t axis = 0; const Floats& component : compute_normal(adjugate))
            hn::StoreU(component, float_tag, &output.normals[axis++][first]);
    }

    for (std::size_t first = 0; first < padded_count; first += lane_count) {
        Ints score_sum = hn::LoadU(int_tag, &scores[first]);
        Floats reciprocal_sum = broadcast(0);
        for (std::size_t rank = 0; rank < neighbor_count; ++rank) {
            const Ints index = hn::LoadU(int_tag, &neighbor_indices[first * neighbor_count + rank * lane_count]);
            score_sum = hn::Add(score_sum, hn::GatherIndex(int_tag, scores.data(), index));
            reciprocal_sum =
                hn::Add(reciprocal_sum, hn::Div(broadcast(1), hn::GatherIndex(float_tag, output.radii.data(), index)));
        }
        hn::StoreU(score_sum, int_tag, &output.score_sums[first]);
        hn::StoreU(hn::Div(broadcast(neighbor_count), reciprocal_sum), float_tag, &output.neighbor_radii[first]);
    }
}

}  // namespace
}  // namespace cairn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cairn {

HWY_EXPORT(measure_all_points);

Neighborhoods measure_neighborhoods(NeighborhoodInput& input) {
    Neighborhoods neighborhoods;
    if (input.count > 0) HWY_DYNAMIC_DISPATCH(measure_all_points)(input, neighborhoods);
    return neighborhoods;
}

}  // namespace cairn
#endif
