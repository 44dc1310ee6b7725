#include "octree/draw/voxel_cut.h"

#include "octree/core/octant.h"
#include "octree/volume/mesh/voxel_content.h"
#include "octree/voxels/voxel_faces.h"

#include <glm/matrix.hpp>

#include <algorithm>
#include <ranges>
#include <unordered_map>
#include <unordered_set>

namespace cairn {
namespace {

/// Smaller faces are drawn as points.
constexpr double min_quad_pixels = 3;

/// Returns the eye position in the voxel coordinates of `block`. An orthographic eye is placed at a very large
/// distance.
glm::dvec3 get_local_eye(const VoxelBlock& block, const View& view) {
    const glm::dmat4 world_to_local = glm::inverse(block.local_to_world);
    if (!view.is_orthographic) return world_to_local * glm::dvec4(view.eye, 1);
    return glm::normalize(glm::dmat3(world_to_local) * view.forward) * -1e12;
}

double compute_voxel_pixels(const VoxelBlock& block, unsigned octant, const View& view) {
    if (view.is_orthographic) return block.get_voxel_size() * view.focal_pixels;
    const Box box = OrientedBox::from_box(to_continuous_box(get_octant_box(octant)), block.local_to_world).get_bounds();

    return block.get_voxel_size() * view.focal_pixels / std::max(view.get_nearest_depth(box), block.get_voxel_size());
}

const VoxelContent* find_voxel_content(const SelectedNode& selected_node) {
    if (selected_node.tree->get_info().traits.refinement != Refinement::replacing) return nullptr;
    return dynamic_cast<const VoxelContent*>(selected_node.node->content.get());
}

struct VoxelCutBuilder {
    const Selection& selection;
    View view;  ///< In the coordinates of the tree that is being visited.
    double target_voxel_pixels;
    std::vector<std::array<std::uint32_t, 8>> child_indices;  ///< Indices into `Selection::nodes`; 0 for none.
    std::vector<CutNode> cut{};

    void visit_node(std::uint32_t index) {
        const SelectedNode& selected_node = selection.nodes[index];
        const VoxelBlockPtr& block = dynamic_cast<const VoxelContent&>(*selected_node.node->content).get_block();
        const glm::uvec3 nearest_half(glm::greaterThan(get_local_eye(*block, view), glm::dvec3(octant_edge_voxels)));
        for (unsigned i = 0; i < 8; ++i) {
            const unsigned octant = encode_octant(nearest_half) ^ (7 - i);
            if (child_indices[index][octant] != 0 &&
                (target_voxel_pixels == 0 || compute_voxel_pixels(*block, octant, view) > target_voxel_pixels)) {
                visit_node(child_indices[index][octant]);
            } else if ((selected_node.culled_child_mask >> octant & 1U) == 0 && block->has_octant_content(octant)) {
                cut.push_back({selected_node.tree, selected_node.style, selected_node.node, block, octant,
                               compute_voxel_pixels(*block, octant, view), selected_node.tree->get_rotation()});
            }
        }
    }
};

void append_side_ranges(const CutNode& node, const Faces& faces, const glm::dvec3& eye, SizedPoints& draw_list) {
    const Box box = to_continuous_box(get_octant_box(node.octant));
    const auto width = static_cast<float>(Faces::point_width * node.block->get_voxel_size());
    for (unsigned side = 0; side < 6; ++side) {
        const int axis = get_face_axis(side);
        const bool is_back_facing = side % 2 == 0 ? eye[axis] >= box.max[axis] : eye[axis] <= box.min[axis];
        const PointRange range{faces.group_starts[6 * node.octant + side],
                               faces.group_starts[6 * node.octant + side + 1], width};
        if (range.first == range.last || (is_back_facing && faces.is_axis_aligned)) continue;
        SizedBlock& block = draw_list.blocks.back();
        if (block.range_count > 0 && draw_list.ranges.back().last == range.first) {
            draw_list.ranges.back().last = range.last;
        } else {
            draw_list.ranges.push_back(range);
            ++block.range_count;
        }
        draw_list.point_count += range.last - range.first;
    }
}

}  // namespace

std::vector<CutNode> compute_voxel_cut(const Selection& selection, const View& view, double target_voxel_pixels) {
    VoxelCutBuilder builder{selection, view, target_voxel_pixels,
                            std::vector<std::array<std::uint32_t, 8>>(selection.nodes.size())};
    std::vector<std::uint32_t> root_indices;
    for (std::uint32_t index = 0; index < selection.nodes.size(); ++index) {
        const SelectedNode& selected_node = selection.nodes[index];
        if (find_voxel_content(selected_node) == nullptr) continue;
        (selected_node.parent_index == SelectedNode::no_parent
             ? root_indices.emplace_back()
             : builder.child_indices[selected_node.parent_index][selected_node.octant]) = index;
    }
    std::ranges::sort(root_indices, std::greater{}, [&](std::uint32_t index) {
        const Tree& tree = *selection.nodes[index].tree;
        return std::pair(glm::dot(tree.get_rotation() * tree.get_extent().get_center(), view.forward), index);
    });
    for (const std::uint32_t root_index : root_indices) {
        builder.view = view.to_local(selection.nodes[root_index].tree->get_rotation());
        builder.visit_node(root_index);
    }
    return std::move(builder.cut);
}

std::size_t count_nodes(std::span<const CutNode> cut) {
    std::unordered_set<const VoxelBlock*> blocks;
    for (const CutNode& node : cut) blocks.insert(node.block.get());
    return blocks.size();
}

void append_face_ranges(std::span<const CutNode> cut, Faces VoxelBlock::* face_set, const View& view,
                        SizedPoints& draw_list) {
    // The octants of a node are merged into one or two blocks. The order breaks depth ties, so it must not depend on
    // pointer values.
    const auto is_large = [](const CutNode& cut_node) { return cut_node.voxel_pixels >= min_quad_pixels; };
    std::unordered_map<const VoxelBlock*, std::size_t> block_ranks;
    std::vector<std::tuple<std::size_t, bool, unsigned, const CutNode*>> sorted_entries;
    for (const CutNode& node : cut | std::views::reverse) {
        if ((*node.block.*face_set).points.count == 0) continue;
        sorted_entries.emplace_back(block_ranks.try_emplace(node.block.get(), block_ranks.size()).first->second,
                                    is_large(node), node.octant, &node);
    }
    std::ranges::sort(sorted_entries);

    const CutNode* previous_node = nullptr;
    glm::dvec3 eye(0);
    for (const auto& [rank, uses_quads, octant, node] : sorted_entries) {
        const Faces& faces = *node->block.*face_set;
        if (previous_node == nullptr || previous_node->block != node->block || is_large(*previous_node) != uses_quads) {
            draw_list.blocks.push_back({node->tree, node->style, node->node, PointBlockPtr(node->block, &faces.points),
                                        static_cast<std::uint32_t>(draw_list.ranges.size()), 0,
                                        uses_quads ? &faces : nullptr});
            eye = get_local_eye(*node->block, view.to_local(node->rotation));
        }
        append_side_ranges(*node, faces, eye, draw_list);
        previous_node = node;
    }
}

void hide_clipped_faces(SizedPoints& face_list) {
    for (SizedBlock& sized_block : face_list.blocks) {
        if (!sized_block.style->needs_content(*sized_block.node)) continue;
        const std::vector<std::uint8_t> pass_flags = sized_block.style->filter.compute_clip_flags(*sized_block.block);
        const std::uint32_t first_range =
            std::exchange(sized_block.first_range, static_cast<std::uint32_t>(face_list.ranges.size()));
        for (std::uint32_t range_index = first_range; range_index < first_range + sized_block.range_count;
             ++range_index) {
            const PointRange range = face_list.ranges[range_index];
            const auto find_next_flag = [&](std::uint32_t start_index, std::uint8_t flag) {
                return static_cast<std::uint32_t>(
                    std::find(pass_flags.begin() + start_index, pass_flags.begin() + range.last, flag) -
                    pass_flags.begin());
            };
            for (std::uint32_t first_index = find_next_flag(range.first, 1); first_index < range.last;
                 first_index = find_next_flag(face_list.ranges.back().last, 1))
                face_list.ranges.push_back({first_index, find_next_flag(first_index, 0), range.width});
        }
        sized_block.range_count = static_cast<std::uint32_t>(face_list.ranges.size()) - sized_block.first_range;
    }
}

}  // namespace cairn
