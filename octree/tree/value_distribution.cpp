#include "octree/tree/value_distribution.h"

#include "octree/tree/tree_sampler.h"

#include <algorithm>
#include <iterator>

namespace cairn {
namespace {

constexpr std::uint64_t sample_point_budget = 100'000;
constexpr std::uint64_t detailed_point_budget = 20 * sample_point_budget;
/// The root of each sampled tree is loaded even if it is out of view.
constexpr std::size_t max_sampled_tree_count = 64;
constexpr double histogram_sample_count = 4096;
constexpr double trimmed_fraction = 0.01;

/// Returns the lowest value that more than `rank` points of `samples` do not exceed. `range` contains all values.
double find_value_at_rank(std::span<const TreeSample* const> samples, Interval range, double rank) {
    const auto count_points_up_to = [&](double limit) {
        double count = 0;
        for (const TreeSample* sample : samples) {
            const auto value_count = std::ranges::upper_bound(sample->values, limit) - sample->values.begin();
            count +=
                sample->point_count * static_cast<double>(value_count) / static_cast<double>(sample->values.size());
        }
        return count;
    };
    // Bisection by index in one sample after another; each narrows `range` to two of its adjacent values.
    for (const TreeSample* sample : samples) {
        const std::span candidates(std::ranges::lower_bound(sample->values, range.low),
                                   std::ranges::upper_bound(sample->values, range.high));
        const auto match =
            std::ranges::partition_point(candidates, [&](double value) { return count_points_up_to(value) <= rank; });
        if (match != candidates.end()) range.high = *match;
        if (match != candidates.begin()) range.low = *std::prev(match);
    }
    return range.high;
}

void add_point_samples(std::span<const TreeSample* const> samples, ValueDistribution& distribution) {
    Interval full_range;
    double point_count = 0;
    for (const TreeSample* sample : samples) {
        full_range.expand(sample->range);
        point_count += sample->point_count;
        distribution.is_integer = distribution.is_integer && sample->is_integer;
        for (const auto& [value, count] : sample->value_counts) distribution.value_counts[value] += count;
    }
    if (!distribution.is_integer) distribution.value_counts.clear();
    const Interval trimmed_range{find_value_at_rank(samples, full_range, trimmed_fraction * point_count),
                                 find_value_at_rank(samples, full_range, (1 - trimmed_fraction) * point_count)};
    distribution.typical_range.expand(trimmed_range.low < trimmed_range.high ? trimmed_range : full_range);
    for (const TreeSample* sample : samples) {
        const auto count = static_cast<std::size_t>(histogram_sample_count * sample->point_count / point_count);
        for (std::size_t i = 0; i < count; ++i)
            distribution.samples.push_back(sample->values[(2 * i + 1) * sample->values.size() / (2 * count)]);
    }
}

/// The coarse nodes of a volume are too small a sample for percentiles, so its range is that of its bounds.
void add_volume_heights(const Tree& tree, const ElevationAxis& axis, const Clip& clip,
                        ValueDistribution& distribution) {
    const Box bounds = tree.get_info().bounds.intersect(clip.get_bounds());
    for (unsigned corner = 0; corner < 8 && !bounds.empty(); ++corner)
        distribution.typical_range.expand(axis.get_elevation(bounds.get_corner(corner)));
    for (const glm::dvec3& position : tree.get_statistics().get_height_samples()) {
        if (clip.contains(position)) distribution.samples.push_back(axis.get_elevation(position));
    }
}

using TreeQuery = std::pair<StyledTree, SampleQuery>;

/// Returns a query for each of `trees` that can be sampled. Adds the heights of the volumes to `distribution`.
std::vector<TreeQuery> make_tree_queries(std::span<const StyledTree> trees, std::string_view attribute,
                                         const DistributionOptions& options, ValueDistribution& distribution) {
    const bool is_height = attribute == elevation_attribute || attribute == height_attribute;
    std::vector<TreeQuery> queries;
    for (const auto& [tree, style] : trees) {
        const TreeInfo& info = tree->get_info();
        const Attribute* tree_attribute = is_height ? nullptr : find_attribute(info.attributes, attribute);
        SampleQuery query{tree_attribute != nullptr ? tree_attribute->name : "",
                          attribute == elevation_attribute ? ElevationAxis::from_tree(*tree) : ElevationAxis{},
                          options.is_filtered ? style->filter : PointFilter{}, options.counts_values};
        if (info.traits.refinement == Refinement::replacing) {
            if (is_height) add_volume_heights(*tree, query.axis, query.filter.clip, distribution);
        } else if ((is_height || tree_attribute != nullptr) &&
                   query.filter.clip.classify_overlap(info.cube) != Overlap::none) {
            queries.emplace_back(StyledTree{tree, style}, std::move(query));
        }
    }
    return queries;
}

/// Divides the detailed budget in proportion to the point counts, so that every point is read if their sum fits in it.
void assign_point_budgets(std::span<TreeQuery> queries, bool is_detailed) {
    const auto get_point_count = [&](const StyledTree& styled_tree) {
        const std::uint64_t point_count = styled_tree.tree->get_info().point_count.value_or(0);
        return static_cast<double>(point_count > 0 ? point_count : detailed_point_budget / queries.size());
    };
    double total_count = 0;
    for (const auto& [styled_tree, query] : queries) total_count += get_point_count(styled_tree);
    for (auto& [styled_tree, query] : queries) {
        const double fraction = get_point_count(styled_tree) / total_count;
        query.is_detailed = is_detailed;
        query.point_budget = is_detailed ? static_cast<std::uint64_t>(fraction * detailed_point_budget) + 1
                                         : sample_point_budget / queries.size();
    }
}

}  // namespace

ValueDistribution estimate_distribution(std::span<const StyledTree> trees, std::string_view attribute,
                                        const DistributionOptions& options) {
    ValueDistribution distribution;
    std::vector<TreeQuery> all_queries = make_tree_queries(trees, attribute, options, distribution);
    std::vector<TreeQuery> queries(std::min(all_queries.size(), max_sampled_tree_count));
    for (std::size_t i = 0; i < queries.size(); ++i)
        queries[i] = std::move(all_queries[i * all_queries.size() / queries.size()]);
    assign_point_budgets(queries, options.is_detailed);

    const double count_scale =
        static_cast<double>(all_queries.size()) / std::max(static_cast<double>(queries.size()), 1.0);
    distribution.is_exact = queries.size() == all_queries.size();
    std::vector<const TreeSample*> samples;
    for (const auto& [styled_tree, query] : queries) {
        const auto& [sample, pending_nodes] =
            styled_tree.tree->get_summary().sampler->update_sample(*styled_tree.tree, query);
        if (!sample.values.empty()) samples.push_back(&sample);
        distribution.is_exact = distribution.is_exact && sample.is_exact;
        for (Node* node : pending_nodes) distribution.pending_nodes.emplace_back(styled_tree, node);
    }
    if (!samples.empty()) add_point_samples(samples, distribution);
    for (auto& [value, count] : distribution.value_counts) count *= count_scale;
    return distribution;
}

ValueDistribution estimate_unfiltered_distribution(std::span<Tree* const> trees, std::string_view attribute) {
    std::vector<StyledTree> unstyled_trees;
    for (Tree* tree : trees) unstyled_trees.push_back({tree});
    return estimate_distribution(unstyled_trees, attribute, {});
}

}  // namespace cairn
