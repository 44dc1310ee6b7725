#include "octree/tree/tree.h"

#include "octree/tree/tree_sampler.h"

#include <algorithm>

namespace cairn {
namespace {

TreeInfo apply_axis_scale(TreeInfo info, const glm::dvec3& axis_scale) {
    const double grid_resolution = info.cube.get_max_edge_length() / info.spacing;
    for (Box* box : {&info.cube, &info.bounds, &info.inlier_bounds})
        *box = {box->min * axis_scale, box->max * axis_scale};
    info.spacing = info.cube.get_max_edge_length() / grid_resolution;
    for (int edge = 0; edge < 3; ++edge) info.element_edges[edge] *= axis_scale;
    return info;
}

}  // namespace

Tree::Tree(TreeSourcePtr source, const glm::dvec3& axis_scale)
    : source_(std::move(source)),
      axis_scale_(axis_scale),
      info_(apply_axis_scale(source_->get_info(), axis_scale)),
      root_cell_(source_->get_root_cell(axis_scale)),
      nodes_(1),
      summary_{AttributeStatistics(info_.attributes),
               info_.bounds.intersect(info_.cube).empty() ? info_.cube : info_.bounds} {
    summary_.sampler = std::make_shared<TreeSampler>();
    source_->initialize_summary(axis_scale, summary_);
    add_page(get_root(), source_->get_initial_records());
}

void Tree::add_page(Node& node, std::span<const NodeRecord> records) {
    if (node.record.has_page) summary_.sampler->get_declared_counts().preserve_record(node);
    node.record.has_page = false;
    for (const NodeRecord& record : records) {
        Node* current_node = &node;
        while (current_node->record.key.level < record.key.level) {
            const unsigned octant = record.key.get_path_octant(current_node->record.key.level);
            if (current_node->children[octant] == nullptr) {
                current_node->children[octant] = &nodes_.emplace_back();
                current_node->children[octant]->record.key = current_node->record.key.get_child(octant);
                current_node->child_mask |= static_cast<std::uint8_t>(1U << octant);
            }
            current_node = current_node->children[octant];
        }
        current_node->record = record;
        if (current_node->content) {
            current_node->record.count = current_node->content->get_cost();
            current_node->record.is_count_estimated = false;
        }
    }
    if (!node.record.has_content) {
        node.record.count = 0;
        node.record.is_count_estimated = false;
    }
}

void Tree::add_content(Node& node, NodeContentPtr content) {
    if (node.record.count != content->get_cost()) summary_.sampler->get_declared_counts().preserve_record(node);
    node.record.count = content->get_cost();
    node.record.is_count_estimated = false;
    content->update_summary(node.record.key, summary_);
    node.content = std::move(content);
}

std::size_t Tree::count_failed_nodes() const {
    return static_cast<std::size_t>(
        std::ranges::count_if(nodes_, [](const Node& node) { return node.has_content_error || node.has_page_error; }));
}

}  // namespace cairn
