#pragma once

#include "octree/points/point_block.h"
#include "octree/tree/node_content.h"

namespace cairn {

/// The points of a node, with data that is cached between frames.
class PointContent final : public NodeContent {
public:
    explicit PointContent(PointBlock block) : block_(std::make_shared<const PointBlock>(std::move(block))) {}

    std::uint64_t get_cost() const override { return block_->count; }
    std::size_t get_memory_bytes() const override { return block_->get_memory_bytes(); }
    bool satisfies_options(const DecodeOptions& options) const override;
    void update_summary(const NodeKey& key, TreeSummary& summary) const override;
    PointBlockPtr get_points() const override { return block_; }
    ElementLocation locate_element(const PointBlock& block, std::uint32_t index) const override {
        return {block.get_exact_position(index)};
    }

    /// Returns all points if `fraction` is at least 1, otherwise a cached uniform sample.
    const PointBlockPtr& get_block(double fraction);

private:
    PointBlockPtr block_;
    PointBlockPtr subsampled_block_;
};

}  // namespace cairn
