#pragma once

#include "octree/core/oriented_box.h"
#include "octree/points/cloud_info.h"
#include "octree/points/point_batch.h"
#include "octree/query/point_filter.h"
#include "octree/reader/point_reader.h"
#include "octree/tree/content_traits.h"
#include "octree/tree/node_content.h"
#include "octree/tree/node_key.h"
#include "octree/tree/resource.h"

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

namespace cairn {

/// Metadata of a point cloud or volume and of its octree.
struct TreeInfo : CloudInfo {
    Box cube;            ///< Bounds of the root cell, which may be rotated.
    double spacing = 0;  ///< Point spacing of the root along the longest edge of `cube`. Halves with each level.
    Box inlier_bounds;   ///< The bounds without distant outliers, if known.
    bool has_uniform_grid = false;  ///< All nodes store positions with the same type, scale and offset.
    ContentTraits traits{};         ///< Set by `PointSource` or `VoxelSource`.
    glm::dmat3 element_edges{0};    ///< The edge vectors of one element at full detail. Zero if elements have no size.
    /// With replacing refinement, the detail level of the root. Elements of level k are 2^k times their full-detail
    /// size.
    int max_detail_level = 0;
    /// The result of `compute_dense_outline`, always in source coordinates. Empty unless Cairn indexed the data.
    std::vector<glm::dvec3> dense_outline{};

    /// Returns the center of `inlier_bounds`, `bounds` or `cube`, whichever is the first that is known.
    glm::dvec3 get_inlier_center() const;

    /// Returns the length of the longest of `element_edges`.
    double get_element_size() const;

    /// Returns `filter` without the conditions on attributes that this tree lacks or cannot filter by.
    PointFilter get_applicable_filter(const PointFilter& filter) const {
        return filter.with_applicable_filters(traits.supports_attributes ? attributes : std::span<const Attribute>());
    }
};

/// One entry of a hierarchy.
struct NodeRecord {
    NodeKey key{};
    std::uint64_t count = 0;
    bool is_count_estimated = false;
    bool has_content = false;
    /// True if the children, and possibly the final record of this node, are on an unread hierarchy page.
    bool has_page = false;
    /// For formats with many nodes per file: the byte range of the page if `has_page`, otherwise of the content.
    ByteRange range{};
};

using BoxPredicate = std::function<bool(const Box&)>;

/// Converts the nodes of a source to records. Must not outlive the source.
struct RecordDecoder {
    RecordLayout layout;
    std::uint64_t estimated_record_count = 0;
    std::function<void(const NodeRecord&, const Bytes&, const RecordSink&)> decode;  ///< Thread-safe.
};

struct InspectionRequest {
    ElementLocation location;
    glm::dvec3 axis_scale{1};
    PointFilter filter;  ///< The filter with which the element was drawn.
};

/// Receives the properties of an inspected element, in display order.
class PropertySink {
public:
    virtual ~PropertySink() = default;

    virtual void add_text(std::string_view name, std::string text) = 0;
    virtual void add_coordinate(std::string_view name, double coordinate) = 0;
    virtual void add_column_value(const PointBatch& batch, const Column& column, std::size_t index) = 0;
};

/// The level-of-detail tree interface that loaders implement, through `PointSource` or `VoxelSource`. All methods are
/// thread-safe; those that take `bytes` run on worker threads and throw on corrupt data.
class TreeSource {
public:
    virtual ~TreeSource() = default;

    const TreeInfo& get_info() const { return info_; }

    /// Returns the records known without reading a page, in any order. Often only the root, with `has_page` set.
    virtual std::vector<NodeRecord> get_initial_records() const = 0;

    virtual DataLocation locate_page(const NodeRecord& node) const = 0;

    /// Returns the records of `node` and its descendants, in any order.
    virtual std::vector<NodeRecord> decode_page(const NodeRecord& node, const Bytes& bytes) const = 0;

    virtual DataLocation locate_content(const NodeRecord& node) const = 0;

    // The following methods are implemented once for each kind of content.

    virtual NodeContentPtr decode_node(const NodeRecord& node, const Bytes& bytes,
                                       const DecodeOptions& options) const = 0;

    /// Returns the root cell in tree coordinates, which are source coordinates multiplied by `axis_scale`.
    virtual OrientedBox get_root_cell(const glm::dvec3& axis_scale) const = 0;

    /// Returns the bounds of the node's cell in source coordinates.
    virtual Box get_node_bounds(const NodeKey& key) const = 0;

    /// Adds what the metadata states to `summary`, before any node is loaded.
    virtual void initialize_summary(const glm::dvec3& /*axis_scale*/, TreeSummary& /*summary*/) const {}

    /// Returns a decoder for `nodes` at `detail_level`. It may omit the records in boxes that fail `should_include`.
    /// May block to read nodes.
    virtual RecordDecoder make_record_decoder(std::span<const NodeRecord> nodes, int detail_level,
                                              const BoxPredicate& should_include,
                                              const std::stop_token& stop_token) const = 0;

    /// Passes x, y, z and the stored attributes of one element of `node` to `sink`.
    virtual void inspect_element(const NodeRecord& node, const Bytes& bytes, const InspectionRequest& request,
                                 PropertySink& sink) const = 0;

    /// Throws if another node has registered a page at the same byte offset. That is a cycle, which would expand
    /// eightfold with each level.
    void register_page(const NodeRecord& node) const;

protected:
    /// Throws if `info.cube` is invalid. Replaces an invalid `info.spacing` with a default.
    explicit TreeSource(TreeInfo info);

private:
    TreeInfo info_;
    mutable std::mutex page_mutex_;
    mutable std::map<std::uint64_t, NodeKey> page_owners_;
};

using TreeSourcePtr = std::shared_ptr<const TreeSource>;

/// Throws if a record is outside the subtree of `page_key`, or if the page refers to itself.
void check_page(const NodeKey& page_key, std::span<const NodeRecord> records);

/// Decodes and validates a hierarchy page.
std::vector<NodeRecord> read_page(const TreeSource& source, const NodeRecord& node, const Bytes& bytes);

/// Starts fetching the content of `node`, like `start_read`. The result throws on a short read.
DeferredRead start_node_read(const TreeSource& source, const NodeRecord& node, const std::stop_token& stop_token);

/// Returns a description of the node's data, for use as the source of a diagnostic.
std::string describe_node(const DataLocation& location, const NodeKey& key);

}  // namespace cairn
