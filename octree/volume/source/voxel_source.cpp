#include "octree/volume/source/voxel_source.h"

#include "octree/stream/traversal.h"
#include "octree/volume/mesh/clip_brick.h"
#include "octree/volume/mesh/voxel_block_builder.h"
#include "octree/volume/mesh/voxel_content.h"
#include "octree/volume/source/voxel_centers.h"
#include "octree/volume/voxel_totals.h"

#include <glm/ext/matrix_transform.hpp>

#include <mutex>

namespace cairn {
namespace {

ContentTraits make_voxel_traits(VolumeKind kind) {
    return {.refinement = Refinement::replacing,
            .min_spacing_pixels = 0.8,  // The parent, which is drawn instead, looks equally good at twice this size.
            .bytes_per_primitive = 52,
            .element_name = "voxels",
            .primitive_name = "faces",
            .is_clipped_on_decode = true,
            .has_signed_distances = kind == VolumeKind::surface,
            .uses_fog_settings = kind == VolumeKind::fog};
}

VolumeInfo apply_axis_scale(VolumeInfo volume, const glm::dvec3& axis_scale) {
    volume.transform = glm::scale(glm::dmat4(1), axis_scale) * volume.transform;
    return volume;
}

OrientedBox get_node_cell(const VolumeInfo& volume, const NodeKey& key) {
    return OrientedBox::from_box(to_continuous_box(Brick::core), volume.get_node_transform(key));
}

TreeInfo make_tree_info(CloudInfo cloud, const VolumeInfo& volume) {
    check_transform(volume.transform);
    TreeInfo info;
    static_cast<CloudInfo&>(info) = std::move(cloud);
    info.cube = get_node_cell(volume, {}).get_bounds();
    info.spacing = compute_voxel_size(volume.get_node_transform({}));
    info.traits = make_voxel_traits(volume.kind);
    info.element_edges = glm::dmat3(volume.transform);
    info.max_detail_level = volume.depth;
    info.bounds = volume.totals.box.empty()
                      ? Box{}
                      : OrientedBox::from_box(to_continuous_box(volume.totals.box), volume.transform).get_bounds();
    info.point_count = volume.totals.count;
    info.attributes.clear();
    for (const std::string_view channel : color_channels) {
        if (volume.has_color) info.attributes.push_back({std::string(channel)});
    }
    return info;
}

}  // namespace

VoxelSource::VoxelSource(CloudInfo cloud, const VolumeInfo& volume)
    : TreeSource(make_tree_info(std::move(cloud), volume)), volume_(volume) {}

void VoxelSource::estimate_cost(NodeRecord& node) {
    node.count = std::uint64_t{brick_edge} * brick_edge;
    node.is_count_estimated = true;
}

NodeContentPtr VoxelSource::decode_node(const NodeRecord& node, const Bytes& bytes,
                                        const DecodeOptions& options) const {
    const glm::dmat4 local_to_world =
        glm::scale(glm::dmat4(1), options.axis_scale) * volume_.get_node_transform(node.key);
    const Clip clip = get_effective_clip(local_to_world, options.clip);
    Brick brick = decode_brick(node, bytes);
    clip_brick(brick, !has_float_values(volume_.kind, volume_.get_level(node.key)), local_to_world, clip);
    VoxelBlock block = build_voxel_block(brick, volume_, volume_.get_level(node.key), local_to_world);
    block.applied_clip = clip;
    return std::make_unique<VoxelContent>(std::move(block));
}

OrientedBox VoxelSource::get_root_cell(const glm::dvec3& axis_scale) const {
    return get_node_cell(apply_axis_scale(volume_, axis_scale), {});
}

Box VoxelSource::get_node_bounds(const NodeKey& key) const {
    return get_node_cell(volume_, key).get_bounds();
}

void VoxelSource::initialize_summary(const glm::dvec3& axis_scale, TreeSummary& summary) const {
    const glm::dmat4 transform = apply_axis_scale(volume_, axis_scale).transform;
    for (const Coord& corner : volume_.outline) summary.outline.emplace_back(transform * glm::dvec4(corner, 1));
    summary.is_outline_exact = !summary.outline.empty();
}

RecordDecoder VoxelSource::make_record_decoder(std::span<const NodeRecord> nodes, int detail_level,
                                               const BoxPredicate& should_include,
                                               const std::stop_token& /*stop_token*/) const {
    return {make_voxel_center_layout(volume_),
            std::min(volume_.totals.count, nodes.size() * Brick::core.get_voxel_count() / 2),
            [this, detail_level, should_include](const NodeRecord& node, const Bytes& bytes, const RecordSink& sink) {
                emit_voxel_centers(decode_brick(node, bytes), volume_, node.key, detail_level, should_include, sink);
            }};
}

void VoxelSource::inspect_element(const NodeRecord& node, const Bytes& bytes, const InspectionRequest& request,
                                  PropertySink& sink) const {
    const Brick brick = decode_brick(node, bytes);
    const Coord& voxel = request.location.cell;
    const glm::dvec3 center = volume_.get_node_transform(node.key) * glm::dvec4(glm::dvec3(voxel) + 0.5, 1);
    for (int axis = 0; const char* name : {"x", "y", "z"}) sink.add_coordinate(name, center[axis++]);

    const int level = volume_.get_level(node.key);
    Coord index = (volume_.get_node_corner(node.key) + voxel) << level;
    if (volume_.is_y_up) std::swap(index.y, index.z);
    sink.add_text(level == 0 ? "voxel" : "first_voxel", fmt::format("{}, {}, {}", index.x, index.y, index.z));
    if (level > 0) sink.add_text("voxels_across", std::to_string(1 << level));

    const Voxel* value = brick.voxels.find(voxel);
    if (value == nullptr) return;
    if (has_float_values(volume_.kind, level)) {
        sink.add_text(make_voxel_center_layout(volume_).get_attributes().front().name,
                      fmt::format("{}", decode_scalar(*value)));
    } else if (volume_.kind == VolumeKind::blocks && volume_.has_color) {
        for (int channel = 0; const std::string_view name : color_channels)
            sink.add_text(name, std::to_string(unpack_rgb(*value)[channel++]));
        sink.add_text("opacity", std::to_string(get_opacity(*value)));
    }
}

const VolumeInfo* find_volume(const TreeSource& source) {
    const auto* voxel_source = dynamic_cast<const VoxelSource*>(&source);
    return voxel_source != nullptr ? &voxel_source->get_volume() : nullptr;
}

Diagnostics for_each_brick(const VoxelSource& source, const std::function<void(const NodeKey&, const Brick&)>& visit,
                           const TaskContext& task) {
    const auto decode_and_visit = [&](const NodeRecord& node, const Bytes& bytes) {
        visit(node.key, source.decode_brick(node, bytes));
    };
    return traverse_tree(source, {[](const NodeRecord&) { return true; }, decode_and_visit, {}, task.stop_token});
}

VoxelTotals compute_exact_totals(const Brick& brick, const VolumeInfo& volume, const NodeKey& key) {
    const int level = volume.get_level(key);
    VoxelTotals totals;
    for (const VoxelBox& octant : get_exact_octants(brick, volume, key))
        totals.add(compute_voxel_totals(brick.voxels, octant, volume.kind));
    if (totals.count == 0) return {};
    totals.box = totals.box.with_offset(volume.get_node_corner(key)).to_fine_grid(level);
    totals.count <<= std::min(3 * level, 63);
    totals.density_sum = std::ldexp(totals.density_sum, 3 * level);
    return totals;
}

VoxelScanResult scan_voxels(const VoxelSource& source) {
    std::mutex mutex;
    VoxelScanResult result;
    const auto accumulate_brick = [&](const NodeKey& key, const Brick& brick) {
        const VoxelTotals totals = compute_exact_totals(brick, source.get_volume(), key);
        const std::scoped_lock lock(mutex);
        result.totals.add(totals);
    };
    result.diagnostics = for_each_brick(source, accumulate_brick, {});
    return result;
}

}  // namespace cairn
