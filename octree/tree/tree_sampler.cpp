#include "octree/tree/tree_sampler.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace cairn {
namespace {

/// A selective filter extends the point budget until this many points pass, by at most `max_budget_factor`.
constexpr std::uint64_t min_passing_count = 2000;
constexpr std::uint64_t max_budget_factor = 20;

constexpr std::size_t resampled_value_count = 16'384;
constexpr std::size_t max_cached_weight_count = std::size_t{1} << 22U;

/// Returns the values of `attribute` that `block` holds for a filter, or nullptr.
const std::vector<double>* find_filter_values(const Tree& tree, const PointBlock& block, std::string_view attribute) {
    for (const auto& [name, values] : block.filter_values) {
        const Attribute* filtered_attribute = find_attribute(tree.get_info().attributes, name);
        if (filtered_attribute != nullptr && filtered_attribute->name == attribute) return &values;
    }
    return nullptr;
}

/// Returns an empty vector if the points lack the attribute.
std::vector<double> read_queried_values(const Tree& tree, const PointBlock& block, const SampleQuery& query) {
    if (query.attribute.empty()) {
        std::vector<double> elevations(block.count);
        for (std::uint32_t i = 0; i < block.count; ++i)
            elevations[i] = query.axis.get_elevation(block.grid.to_world(block.get_cell(i)));
        return elevations;
    }
    if (block.display_values.name == query.attribute) return block.display_values.read_scalars();
    return *find_filter_values(tree, block, query.attribute);
}

bool has_load_error(const Node* node) {
    return node->has_content_error || node->has_page_error;
}

bool is_ready_for_query(const Tree& tree, const Node& node, const SampleQuery& query) {
    if (has_load_error(&node)) return true;
    if (node.needs_page()) return false;
    if (!node.record.has_content) return true;
    const PointBlockPtr block = node.content ? node.content->get_points() : nullptr;
    return block &&
           node.content->satisfies_options(
               {.display_attribute = {}, .filter_attributes = query.filter.get_filtered_attributes()}) &&
           (query.attribute.empty() || block->display_values.name == query.attribute ||
            find_filter_values(tree, *block, query.attribute) != nullptr);
}

struct WeightedValue {
    double value;
    double weight;
};

/// Appends the finite `values` of the points of `block` whose element of `pass_flags` is set.
void append_weighted_values(const PointBlock& block, std::span<const double> values, const PointWeights& weights,
                            std::span<const std::uint8_t> pass_flags, unsigned sampled_child_mask,
                            std::vector<WeightedValue>& weighted_values) {
    for (unsigned octant = 0; octant < 8; ++octant) {
        // A sampled child represents its own subtree, and one outside the clip has no passing points to weight.
        const bool is_child_sampled = (sampled_child_mask >> octant & 1U) != 0;
        for (std::uint32_t i = block.octant_offsets[octant]; i < block.octant_offsets[octant + 1]; ++i) {
            if (pass_flags[i] != 0 && std::isfinite(values[i]))
                weighted_values.push_back({values[i], is_child_sampled ? 1 : 1.0 + weights.descendant_counts[i]});
        }
    }
}

/// Stratified resampling: draws one value from each of `resampled_value_count` equal intervals of cumulative weight.
std::vector<double> resample_values(std::span<const WeightedValue> weighted_values, double total_weight) {
    std::vector<double> values;
    values.reserve(resampled_value_count);
    const double strata_per_weight = resampled_value_count / total_weight;
    double position = 0;
    double offset = 0.5;  // A low-discrepancy sequence, which avoids aliasing with periodic data.
    for (const auto& [value, weight] : weighted_values) {
        position += weight * strata_per_weight;
        while (static_cast<double>(values.size()) + offset < position) {
            values.push_back(value);
            offset += std::numbers::phi;
            offset -= std::floor(offset);
        }
    }
    hwy::Sorter{}(values.data(), values.size(), hwy::SortAscending{});
    return values;
}

}  // namespace

const TreeSampler::Result& TreeSampler::update_sample(Tree& tree, const SampleQuery& query) {
    const auto [entry, is_new] =
        progress_by_query_.try_emplace({query.attribute, query.counts_values, query.is_detailed,
                                        query.filter != PointFilter{}, query.axis == ElevationAxis{}});
    Progress& progress = entry->second;
    // A load that failed during a server outage is retried later.
    if (is_new || progress.query != query || !std::ranges::all_of(progress.failed_nodes, has_load_error)) {
        const auto point_count = static_cast<double>(tree.get_info().point_count.value_or(0));
        progress = {query, {std::move(progress.result.sample), {&tree.get_root()}}, {{&tree.get_root(), point_count}}};
    }

    const std::vector<Node*>& pending_nodes = progress.result.pending_nodes;
    const auto is_ready = [&](const Node* node) { return is_ready_for_query(tree, *node, query); };
    bool has_advanced = false;
    while (!pending_nodes.empty() && std::ranges::all_of(pending_nodes, is_ready)) {
        for (const Candidate& candidate : progress.current_round) read_node(tree, candidate, progress);
        start_next_round(progress);
        has_advanced = true;
    }
    if (has_advanced && (progress.passing_count > 0 || pending_nodes.empty()))
        progress.result.sample = compute_sample(tree, progress);
    if (pending_nodes.empty()) progress.sampled_nodes.clear();  // Releases the blocks.
    return progress.result;
}

void TreeSampler::read_node(const Tree& tree, const Candidate& candidate, Progress& progress) {
    // A subtree in which no point is known to pass is still searched, in order of size.
    constexpr double search_priority_factor = 1e-6;
    const Node& node = *candidate.node;
    const PointFilter& filter = progress.query.filter;
    if (has_load_error(&node)) progress.failed_nodes.push_back(&node);
    if (node.record.key.level > 0)
        progress.sampled_nodes[candidate.parent_index].sampled_child_mask |= 1U << candidate.octant;

    SampledNode& sampled_node = progress.sampled_nodes.emplace_back();
    const bool has_points = node.record.has_content && !has_load_error(&node);
    sampled_node.block = has_points ? node.content->get_points() : std::make_shared<const PointBlock>();
    const PointBlock& block = *sampled_node.block;
    sampled_node.weights = get_weights(candidate, block);
    if (block.count > 0) sampled_node.pass_flags = filter.compute_pass_flags(block);
    progress.read_count += block.count;

    for (unsigned octant = 0; octant < 8; ++octant) {
        const double subtree_count = sampled_node.weights->subtree_counts[octant];
        const std::uint32_t first = block.octant_offsets[octant];
        const std::uint32_t last = block.octant_offsets[octant + 1];
        double priority = first == last ? subtree_count : subtree_count * search_priority_factor;
        for (std::uint32_t i = first; i < last; ++i) {
            if (sampled_node.pass_flags[i] == 0) continue;
            ++progress.passing_count;
            priority += sampled_node.weights->descendant_counts[i];
        }
        Node* child = node.children[octant];
        if (child != nullptr &&
            filter.clip.classify_overlap(tree.get_cell(child->record.key).get_bounds()) != Overlap::none)
            progress.candidates.push_back({child, subtree_count, priority, progress.sampled_nodes.size() - 1, octant});
    }
}

std::shared_ptr<const PointWeights> TreeSampler::get_weights(const Candidate& candidate, const PointBlock& block) {
    if (cached_weight_count_ > max_cached_weight_count) {
        weight_cache_.clear();
        cached_weight_count_ = 0;
    }
    std::shared_ptr<const PointWeights>& weights = weight_cache_[candidate.node];
    if (!weights || weights->descendant_counts.size() != block.count || block.count == 0) {
        weights = std::make_shared<const PointWeights>(
            compute_point_weights(*candidate.node, block, candidate.subtree_count, declared_counts_));
        cached_weight_count_ += block.count;
    }
    return weights;
}

void TreeSampler::start_next_round(Progress& progress) const {
    // The count of a node on an unread page may be unknown.
    constexpr std::uint64_t assumed_page_node_count = 10'000;
    const std::uint64_t budget = progress.query.point_budget;
    const bool needs_more_points = progress.passing_count < min_passing_count;
    const std::uint64_t limit =
        needs_more_points ? std::clamp(2 * progress.read_count, budget, max_budget_factor * budget) : budget;

    std::vector<Candidate>& candidates = progress.candidates;
    std::ranges::stable_sort(candidates, std::greater{}, &Candidate::priority);
    progress.current_round.clear();
    progress.result.pending_nodes.clear();
    std::uint64_t planned_count = progress.read_count;
    for (const Candidate& candidate : candidates) {
        if (planned_count >= limit) break;
        const NodeRecord& record = declared_counts_.get_record(*candidate.node);
        planned_count += record.has_page && record.count == 0 ? assumed_page_node_count : record.count;
        progress.current_round.push_back(candidate);
        progress.result.pending_nodes.push_back(candidate.node);
    }
    candidates.erase(candidates.begin(), candidates.begin() + std::ssize(progress.current_round));
}

TreeSample TreeSampler::compute_sample(const Tree& tree, const Progress& progress) {
    TreeSample sample;
    sample.is_exact = progress.candidates.empty() && progress.current_round.empty() && progress.failed_nodes.empty();
    std::vector<WeightedValue> weighted_values;
    weighted_values.reserve(progress.passing_count);
    for (const auto& [block, weights, pass_flags, sampled_child_mask] : progress.sampled_nodes) {
        if (std::ranges::count(pass_flags, 1) == 0) continue;
        const std::vector<double> values = read_queried_values(tree, *block, progress.query);
        if (!values.empty())
            append_weighted_values(*block, values, *weights, pass_flags, sampled_child_mask, weighted_values);
    }
    for (const auto& [value, weight] : weighted_values) {
        sample.range.expand(value);
        sample.point_count += weight;
        sample.is_integer = sample.is_integer && value == std::floor(value);
    }
    if (progress.query.counts_values && sample.is_integer) {
        for (const auto& [value, weight] : weighted_values) sample.value_counts[value] += weight;
    }
    if (!weighted_values.empty()) sample.values = resample_values(weighted_values, sample.point_count);
    return sample;
}

}  // namespace cairn
