#pragma once

#include "octree/tree/tree_style.h"

#include <map>
#include <span>
#include <string_view>
#include <vector>

namespace cairn {

/// Selects the height along each tree's `ElevationAxis`. `height_attribute` is always the z coordinate.
inline constexpr std::string_view elevation_attribute;

/// The estimated distribution of one attribute over all points of a set of trees, at full resolution.
struct ValueDistribution {
    Interval typical_range{};                 ///< The 1st to 99th percentile, or the full range if those are equal.
    std::vector<double> samples{};            ///< For histograms: finite values of equal weight.
    std::map<double, double> value_counts{};  ///< Empty unless requested, and unless `is_integer`.
    bool is_integer = true;
    bool is_exact = true;  ///< True if `value_counts` is not an estimate.
    /// The nodes that must be loaded for the estimate to advance. Empty if it is final.
    std::vector<std::pair<StyledTree, Node*>> pending_nodes{};
};

struct DistributionOptions {
    bool is_filtered = false;  ///< Includes only the points that pass the filter of their tree's style.
    bool counts_values = false;
    bool is_detailed = false;  ///< Reads 20 times as many points.
};

/// Ignores the trees that lack `attribute`. Cached in the trees, so it can be called in every frame.
ValueDistribution estimate_distribution(std::span<const StyledTree> trees, std::string_view attribute,
                                        const DistributionOptions& options);

/// Calls `estimate_distribution` with the default options.
ValueDistribution estimate_unfiltered_distribution(std::span<Tree* const> trees, std::string_view attribute);

}  // namespace cairn
