#include "octree/draw/voxel_cut.h"
#include "renderer/content/content_drawer.h"

#include <algorithm>
#include <cmath>

namespace cairn {
namespace {

SizedPoints collect_faces(std::span<const CutNode> cut, Faces VoxelBlock::* face_set, const View& view) {
    SizedPoints faces;
    append_face_ranges(cut, face_set, view, faces);
    hide_clipped_faces(faces);
    return faces;
}

FogList build_fog_list(std::span<const CutNode> cut, const Selection& selection, const DrawOptions& options) {
    const auto has_fog = [](const CutNode& node) { return !node.block->fog.texels.empty(); };
    FogList fog;
    std::ranges::copy_if(cut, std::back_inserter(fog.octants), has_fog);
    if (fog.octants.empty()) return fog;
    std::ranges::copy_if(compute_voxel_cut(selection, options.view, FogList::draft_voxel_pixels),
                         std::back_inserter(fog.draft_octants), has_fog);
    fog.density = options.fog_density;
    fog.palette = options.fog_palette;
    return fog;
}

void append_tile_outlines(std::span<const CutNode> cut, std::vector<Outline>& outlines) {
    for (const CutNode& node : cut) {
        for (const VoxelBox& tile : node.block->tiles) {
            if (!get_octant_box(node.octant).contains(tile.min)) continue;
            const double edge_length = static_cast<double>(tile.size().x) * node.block->get_voxel_size();
            const double level = std::log2(edge_length / node.tree->get_info().get_element_size());
            outlines.push_back({OrientedBox::from_box(to_continuous_box(tile), node.block->local_to_world),
                                get_level_color(static_cast<int>(std::lround(level))), node.rotation});
        }
    }
}

class VoxelDrawer final : public ContentDrawer {
public:
    void append_geometry(const Selection& selection, const DrawOptions& options, FrameGeometry& geometry) override {
        const std::vector<CutNode> cut = compute_voxel_cut(selection, options.view);
        geometry.node_count += count_nodes(cut);
        geometry.opaque.append(collect_faces(cut, &VoxelBlock::opaque, options.view));
        geometry.translucent.append(collect_faces(cut, &VoxelBlock::translucent, options.view));
        geometry.fog = build_fog_list(cut, selection, options);
        if (options.shows_tile_boxes) append_tile_outlines(cut, geometry.outlines);
    }
};

}  // namespace

std::unique_ptr<ContentDrawer> make_voxel_drawer() {
    return std::make_unique<VoxelDrawer>();
}

}  // namespace cairn
