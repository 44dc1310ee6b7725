#include "octree/cloud/point_content.h"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace cairn {
namespace {

/// If the root has its declared density, its mean spacing is below this multiple of the declared spacing.
constexpr double max_spacing_ratio = 2;
constexpr std::uint32_t outline_sample_count = 1024;

std::vector<glm::dvec3> compute_outline(const PointBlock& block) {
    std::vector<glm::dvec3> points;
    const auto append_point = [&](std::uint32_t index) {
        points.push_back(block.grid.to_world(block.get_cell(index)));
    };
    for (std::uint32_t i = 0; i < block.count; i += block.count / outline_sample_count + 1) append_point(i);
    for (const glm::dvec3 direction :
         {glm::dvec3(1, 0, 0), {0, 1, 0}, {0, 0, 1}, {1, 1, 1}, {1, 1, -1}, {1, -1, 1}, {-1, 1, 1}}) {
        const auto [min_index, max_index] =
            std::ranges::minmax(std::views::iota(0U, block.count), {},
                                [&](std::uint32_t i) { return glm::dot(glm::dvec3(block.get_cell(i)), direction); });
        append_point(min_index);
        append_point(max_index);
    }
    return points;
}

}  // namespace

bool PointContent::satisfies_options(const DecodeOptions& options) const {
    return (options.display_attribute.empty() || block_->display_values.name == options.display_attribute) &&
           std::ranges::all_of(options.filter_attributes,
                               [&](const std::string& name) { return block_->filter_values.contains(name); });
}

void PointContent::update_summary(const NodeKey& key, TreeSummary& summary) const {
    if (block_->count == 0) return;
    summary.statistics.add_block(*block_, key.level);
    summary.extent.expand(block_->bounds);
    if (key.level > 0) return;
    summary.outline = compute_outline(*block_);
    summary.measured_spacing = block_->mean_spacing / max_spacing_ratio;
}

const PointBlockPtr& PointContent::get_block(double fraction) {
    if (fraction >= 1) return block_;
    const auto point_count = static_cast<std::uint32_t>(block_->count * fraction);
    if (!subsampled_block_ || subsampled_block_->count != point_count)
        subsampled_block_ = std::make_shared<const PointBlock>(subsample_block(*block_, point_count));
    return subsampled_block_;
}

}  // namespace cairn
