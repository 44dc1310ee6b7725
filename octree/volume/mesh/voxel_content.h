#pragma once

#include "octree/tree/node_content.h"
#include "octree/volume/mesh/voxel_block.h"

namespace cairn {

/// The faces or the fog of a node.
class VoxelContent final : public NodeContent {
public:
    explicit VoxelContent(VoxelBlock block) : block_(std::make_shared<const VoxelBlock>(std::move(block))) {}

    std::uint64_t get_cost() const override { return block_->get_cost(); }
    std::size_t get_memory_bytes() const override { return block_->get_memory_bytes(); }
    bool satisfies_options(const DecodeOptions& options) const override;
    void update_summary(const NodeKey& key, TreeSummary& summary) const override;

    /// Returns the center of a face, and the voxel that has that face.
    ElementLocation locate_element(const PointBlock& block, std::uint32_t index) const override;

    const VoxelBlockPtr& get_block() const { return block_; }

private:
    VoxelBlockPtr block_;
};

}  // namespace cairn
