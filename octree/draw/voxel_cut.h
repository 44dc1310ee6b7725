#pragma once

#include "octree/draw/sized_points.h"
#include "octree/select/selection.h"
namespace cairn {

/// One octant of a voxel node that is not replaced by a finer node.
struct CutNode {
    const Tree* tree = nullptr;
    const TreeStyle* style = nullptr;
    const Node* node = nullptr;
    VoxelBlockPtr block;
    unsigned octant = 0;
    double voxel_pixels = 0;  ///< Screen size of the nearest voxel.
    glm::dmat3 rotation{1};   ///< That of `tree`, which a frame may outlive.
};

/// Covers the visible part of each selected volume exactly once with the finest loaded nodes, one entry per octant.
/// Entries are sorted back to front within a tree, and trees by their centers. Voxels whose screen size is at most
/// `target_voxel_pixels` are not refined.
std::vector<CutNode> compute_voxel_cut(const Selection& selection, const View& view, double target_voxel_pixels = 0);

std::size_t count_nodes(std::span<const CutNode> cut);

/// Appends the front faces of `face_set` to `draw_list`: as quads if they are large on screen, otherwise as points.
void append_face_ranges(std::span<const CutNode> cut, Faces VoxelBlock::* face_set, const View& view,
                        SizedPoints& draw_list);

/// Removes clipped faces from the ranges of nodes that have not been decoded with the current clip, so that a clip
/// change is visible immediately. `face_list` must hold only faces.
void hide_clipped_faces(SizedPoints& face_list);

}  // namespace cairn
