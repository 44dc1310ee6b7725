#pragma once

#include "octree/tree/tree_source.h"
#include "octree/volume/brick.h"
#include "octree/volume/voxel_reader.h"

namespace cairn {

/// A tree of voxel nodes. Refinement is replacing.
class VoxelSource : public TreeSource {
public:
    const VolumeInfo& get_volume() const { return volume_; }

    virtual Brick decode_brick(const NodeRecord& node, const Bytes& bytes) const = 0;

    NodeContentPtr decode_node(const NodeRecord& node, const Bytes& bytes, const DecodeOptions& options) const final;
    OrientedBox get_root_cell(const glm::dvec3& axis_scale) const final;
    Box get_node_bounds(const NodeKey& key) const final;
    void initialize_summary(const glm::dvec3& axis_scale, TreeSummary& summary) const final;
    RecordDecoder make_record_decoder(std::span<const NodeRecord> nodes, int detail_level,
                                      const BoxPredicate& should_include,
                                      const std::stop_token& stop_token) const final;
    void inspect_element(const NodeRecord& node, const Bytes& bytes, const InspectionRequest& request,
                         PropertySink& sink) const final;

protected:
    /// Throws if `volume.transform` is invalid.
    VoxelSource(CloudInfo cloud, const VolumeInfo& volume);

    /// The cost of a node is known only after meshing. Until then, assume one face per column, as for flat terrain.
    static void estimate_cost(NodeRecord& node);

private:
    VolumeInfo volume_;
};

using VoxelSourcePtr = std::shared_ptr<const VoxelSource>;

/// For code that is specific to voxels. Returns nullptr unless `source` is a `VoxelSource`.
const VolumeInfo* find_volume(const TreeSource& source);

/// Decodes every node on worker threads. Returns the diagnostics of `source`, plus one for each unreadable page or
/// node.
Diagnostics for_each_brick(const VoxelSource& source, const std::function<void(const NodeKey&, const Brick&)>& visit,
                           const TaskContext& task);

/// Computes the totals of the level 0 voxels that `brick` represents in its octants without a child.
VoxelTotals compute_exact_totals(const Brick& brick, const VolumeInfo& volume, const NodeKey& key);

VoxelScanResult scan_voxels(const VoxelSource& source);

}  // namespace cairn
