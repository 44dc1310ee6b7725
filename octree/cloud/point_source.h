#pragma once

#include "octree/tree/tree_source.h"

namespace cairn {

/// A tree of points. Refinement is additive.
class PointSource : public TreeSource {
public:
    virtual PointBatch decode_points(const NodeRecord& node, const Bytes& bytes,
                                     const AttributeSelection& requested_attributes) const = 0;

    NodeContentPtr decode_node(const NodeRecord& node, const Bytes& bytes, const DecodeOptions& options) const final;
    OrientedBox get_root_cell(const glm::dvec3& axis_scale) const final;
    Box get_node_bounds(const NodeKey& key) const final { return key.get_bounds(get_info().cube); }
    RecordDecoder make_record_decoder(std::span<const NodeRecord> nodes, int detail_level,
                                      const BoxPredicate& should_include,
                                      const std::stop_token& stop_token) const final;
    void inspect_element(const NodeRecord& node, const Bytes& bytes, const InspectionRequest& request,
                         PropertySink& sink) const final;

protected:
    /// Sets `info.traits`. Throws if `info.cube` is invalid.
    explicit PointSource(TreeInfo info);
};

using PointSourcePtr = std::shared_ptr<const PointSource>;

}  // namespace cairn
