#include "loaders/formats/voxels/vdb/vdb.h"

#include "loaders/formats/voxels/vdb/messages.h"
#include "loaders/io/subprocess/decoder_process.h"

namespace cairn {
namespace {

/// OpenVDB does not validate node origins, so a corrupt file can yield any `origin`.
void check_node_origin(const Coord& origin, std::int64_t edge_length) {
    if (!VoxelChunk{}.core.contains(origin)) {
        throw_error(DiagnosticCode::limit_exceeded, "VDB node origin is ({}, {}, {}) (maximum magnitude {})", origin.x,
                    origin.y, origin.z, max_voxel_coord);
    }
    constexpr std::int64_t max_edge_length = 4096;
    if (edge_length < 1 || edge_length > max_edge_length) {
        throw_error(DiagnosticCode::corrupt_data, "corrupt VDB node: edge length is {} (expected 1 to {})", edge_length,
                    max_edge_length);
    }
    if (origin % static_cast<int>(edge_length) != Coord(0)) {
        throw_error(DiagnosticCode::corrupt_data, "corrupt VDB node: origin is ({}, {}, {}) (expected multiples of {})",
                    origin.x, origin.y, origin.z, edge_length);
    }
}

void add_tile(const vdb::Tile& tile, VolumeTree& tree) {
    check_node_origin(tile.box.min, tile.box.size().x);
    tree.fill(VoxelBox::from_origin_and_size(tile.box.min, Coord(static_cast<int>(tile.box.size().x))), tile.value);
}

void add_leaves(const Bytes& leaf_bytes, VolumeTree& tree) {
    for (std::size_t byte_offset = 0; byte_offset < leaf_bytes.size();) {
        const auto header = leaf_bytes.at<vdb::LeafHeader>(byte_offset);
        check_node_origin(header.origin, VolumeTree::Leaf::span.x);
        const Bytes values = leaf_bytes.slice(byte_offset + sizeof header, header.active_mask.count() * sizeof(Voxel));
        tree.insert_leaf(header.origin, {header.active_mask,
                                         {reinterpret_cast<const Voxel*>(values.data()), header.active_mask.count()}});
        byte_offset += sizeof header + values.size();
    }
}

bool is_vdb(const Bytes& header_bytes) {
    return header_bytes.as_text().starts_with(std::string_view(" BDV\0\0\0\0", 8));
}

/// Reads one grid. OpenVDB runs in a separate decoder process, because loading the library would double Cairn's startup
/// time and a corrupt file can crash it.
VoxelReader open_vdb(const VoxelOpenContext& context) {
    const Input& input = *context.files.front().input;
    const DecoderProcess decoder_process("cairn-vdb", "OpenVDB",
                                         {std::to_string(input.size()), context.options.grid_name});
    VolumeTree tree;
    std::vector<std::string> grid_names;
    while (true) {
        const auto [message_type, payload] = decoder_process.receive(input, context.task.stop_token);
        if (message_type == vdb::grid_name_message) grid_names.emplace_back(payload.as_text());
        if (message_type == vdb::tile_message) add_tile(payload.at<vdb::Tile>(0), tree);
        if (message_type == vdb::leaves_message) add_leaves(payload, tree);

        if (message_type != vdb::summary_message) continue;
        const auto summary = payload.at<vdb::GridSummary>(0);
        const VolumeStyle style{summary.kind,
                                summary.transform,
                                false,
                                summary.has_color,
                                summary.band_width,
                                false,
                                grid_names.at(summary.grid_index),
                                grid_names};
        return make_in_memory_reader("vdb", style, {std::move(tree)});
    }
}

}  // namespace

Format make_vdb_format() {
    return {"OpenVDB", "", "*.vdb", "application/x-openvdb", is_vdb, RawVoxelsOpener{open_vdb}};
}

}  // namespace cairn
