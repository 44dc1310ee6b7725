#pragma once

#include "octree/query/clip.h"
#include "octree/tree/attribute_statistics.h"
#include "octree/tree/node_key.h"

#include <memory>
#include <string>
#include <vector>

namespace cairn {

class TreeSampler;

struct DecodeOptions {
    std::string display_attribute;  ///< The attribute to store with the points. Empty if only positions are needed.
    glm::dvec3 axis_scale{1};
    std::vector<std::string> filter_attributes{};  ///< The attributes that filters test.
    Clip clip{};  ///< In tree coordinates. Set only if `ContentTraits::is_clipped_on_decode`.

    bool operator==(const DecodeOptions&) const = default;
};

/// What is known about a tree's data from its metadata and from the nodes loaded so far, in tree coordinates.
struct TreeSummary {
    AttributeStatistics statistics;
    Box extent;
    std::vector<glm::dvec3> outline{};  ///< A sample of positions that includes the extreme ones. May be empty.
    bool is_outline_exact = false;      ///< True if `outline` is the best framing, because the data has no outliers.
    double measured_spacing = 0;        ///< A lower bound on the spacing of the root.
    std::shared_ptr<TreeSampler> sampler{};  ///< A cache, which queries update.
};

/// Identifies one point or voxel of a node.
struct ElementLocation {
    glm::dvec3 position{0};  ///< In tree coordinates.
    glm::ivec3 cell{0};      ///< In node coordinates, for content on a grid.
};

/// A decoded node, ready to be drawn. Each kind of `TreeSource` has its own implementation.
class NodeContent {
public:
    virtual ~NodeContent() = default;

    /// Returns the cost against the point budget.
    virtual std::uint64_t get_cost() const = 0;

    /// Must not change during the lifetime of the object.
    virtual std::size_t get_memory_bytes() const = 0;

    /// Returns false if the node must be decoded again to be drawn with `options`.
    virtual bool satisfies_options(const DecodeOptions& options) const = 0;

    /// Adds this content, which belongs to the node with `key`, to `summary`.
    virtual void update_summary(const NodeKey& key, TreeSummary& summary) const = 0;

    /// Returns the stored points, or nullptr if this content has none.
    virtual PointBlockPtr get_points() const { return nullptr; }

    /// Returns the element that is drawn as point `index` of `block`, a block drawn for this content.
    virtual ElementLocation locate_element(const PointBlock& block, std::uint32_t index) const = 0;
};

using NodeContentPtr = std::unique_ptr<NodeContent>;

}  // namespace cairn
