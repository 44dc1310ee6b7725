#pragma once

#include "octree/tree/elevation.h"
#include "octree/tree/point_weights.h"

#include <map>
#include <memory>
#include <span>
#include <string>
#include <tuple>
#include <vector>

namespace cairn {

struct SampleQuery {
    std::string attribute;  ///< An attribute of the tree. Empty for the elevation along `axis`.
    ElevationAxis axis;
    PointFilter filter;              ///< In tree coordinates.
    bool counts_values = false;      ///< If true, `TreeSample::value_counts` is computed.
    std::uint64_t point_budget = 0;  ///< The number of points to read, unless too few of them pass `filter`.
    bool is_detailed = false;        ///< Keeps the progress of this query apart from that of one with a lower budget.

    bool operator==(const SampleQuery&) const = default;
};

/// An estimate of the finite values of all points of a tree that pass a filter.
struct TreeSample {
    std::vector<double> values{};  ///< Sorted. Each represents the same number of points.
    Interval range{};
    double point_count = 0;
    std::map<double, double> value_counts{};  ///< Empty unless `is_integer`.
    bool is_integer = true;
    bool is_exact = false;  ///< True if every node was read.
};

/// Samples the points of an additive tree, starting at the root. The sampled nodes depend only on the data and the
/// query, so the final result is independent of the camera and of the load order. Not thread-safe.
class TreeSampler {
public:
    struct Result {
        TreeSample sample;  ///< From the nodes read so far, or else from the previous query for the attribute.
        std::vector<Node*> pending_nodes;  ///< Must be loaded for `sample` to advance. Empty if it is final.
    };

    /// Reads the pending nodes if all are resident, and repeats. The reference is valid until the next call.
    const Result& update_sample(Tree& tree, const SampleQuery& query);

    DeclaredCounts& get_declared_counts() { return declared_counts_; }

private:
    /// A child of a sampled node, or the root.
    struct Candidate {
        Node* node = nullptr;
        double subtree_count = 0;
        double priority = 0;
        std::size_t parent_index = 0;  ///< Into `Progress::sampled_nodes`.
        unsigned octant = 0;
    };

    struct SampledNode {
        PointBlockPtr block;
        std::shared_ptr<const PointWeights> weights;
        std::vector<std::uint8_t> pass_flags;
        unsigned sampled_child_mask = 0;
    };

    struct Progress {
        SampleQuery query;
        Result result{};
        std::vector<Candidate> current_round{};
        std::vector<Candidate> candidates{};
        std::vector<SampledNode> sampled_nodes{};
        std::vector<const Node*> failed_nodes{};
        std::uint64_t read_count = 0;
        std::uint64_t passing_count = 0;
    };

    void read_node(const Tree& tree, const Candidate& candidate, Progress& progress);
    std::shared_ptr<const PointWeights> get_weights(const Candidate& candidate, const PointBlock& block);
    void start_next_round(Progress& progress) const;
    static TreeSample compute_sample(const Tree& tree, const Progress& progress);

    DeclaredCounts declared_counts_;
    /// By attribute, `counts_values`, `is_detailed`, whether there is a filter, and whether the axis is z.
    std::map<std::tuple<std::string, bool, bool, bool, bool>, Progress> progress_by_query_;
    std::map<const Node*, std::shared_ptr<const PointWeights>> weight_cache_;
    std::size_t cached_weight_count_ = 0;
};

}  // namespace cairn
