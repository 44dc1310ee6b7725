#include "loaders/formats/voxels/minecraft/schem.h"

#include "loaders/formats/voxels/minecraft/block_colors.h"
#include "loaders/formats/voxels/minecraft/nbt.h"
#include "loaders/io/codec/compression.h"

namespace cairn {
namespace {

constexpr std::size_t max_decompressed_bytes = std::size_t{256} << 20U;
constexpr std::int64_t max_version = 3;
constexpr std::int64_t max_palette_size = 1 << 22;

/// Leaves are packed after this many layers, which bounds the memory used by unpacked leaves.
constexpr int layers_between_prunes = 16;

std::vector<std::optional<Voxel>> read_palette(const NbtValue& palette_tag) {
    std::vector<std::optional<Voxel>> palette;
    palette_tag.for_each([&](std::string_view name, const NbtValue& value) {
        const std::int64_t id = value.as_integer();
        if (id < 0 || id >= max_palette_size) {
            throw_error(DiagnosticCode::corrupt_data,
                        "invalid Sponge schematic: palette index is {} (expected 0 to {})", id, max_palette_size - 1);
        }
        palette.resize(std::max(palette.size(), static_cast<std::size_t>(id) + 1));
        palette[static_cast<std::size_t>(id)] = get_block_by_name(name);
    });
    return palette;
}

std::size_t consume_varint(std::span<const std::byte>& data) {
    std::size_t value = 0;
    for (unsigned shift = 0; shift < 35; shift += 7) {
        if (data.empty()) {
            throw_error(DiagnosticCode::corrupt_data,
                        "truncated Sponge schematic: the block data has fewer than Width * Height * Length entries");
        }
        const auto byte = std::to_integer<std::size_t>(data.front());
        data = data.subspan(1);
        value |= (byte & 0x7fU) << shift;
        if (byte < 0x80) return value;
    }
    throw_error(DiagnosticCode::corrupt_data,
                "corrupt Sponge schematic: a varint in the block data exceeds the maximum of 5 bytes");
}

VoxelBox read_bounds(const NbtValue& schematic) {
    const auto read_dimension = [&](const char* name) {
        return static_cast<std::uint16_t>(schematic.at(name).as_integer());
    };
    Coord corner(0);
    if (const std::optional<NbtValue> offset = schematic.find("Offset");
        offset && offset->as_array(NbtValue::Type::i32s).size() == 12) {
        const std::byte* xyz = offset->as_array(NbtValue::Type::i32s).data();
        corner = {load_big_endian<int>(xyz), load_big_endian<int>(xyz + 8), load_big_endian<int>(xyz + 4)};
    }
    if (!VoxelChunk{}.core.contains(corner)) {
        throw_error(DiagnosticCode::limit_exceeded, "Sponge schematic: Offset is ({}, {}, {}) (maximum magnitude {})",
                    corner.x, corner.z, corner.y, max_voxel_coord);
    }
    return VoxelBox::from_origin_and_size(
        corner, {read_dimension("Width"), read_dimension("Length"), read_dimension("Height")});
}

LandscapeTree read_blocks(const VoxelBox& box, const NbtValue& palette_tag, const NbtValue& data_tag,
                          const TaskContext& task) {
    const std::vector<std::optional<Voxel>> palette = read_palette(palette_tag);
    std::span<const std::byte> data = data_tag.as_array(NbtValue::Type::bytes);
    LandscapeTree blocks;
    for (int min_z = box.min.z; min_z <= box.max.z; min_z += layers_between_prunes) {
        task.throw_if_cancelled();
        auto writer = blocks.make_writer();
        const int max_z = std::min(min_z + layers_between_prunes - 1, box.max.z);
        VoxelBox{{box.min.x, box.min.y, min_z}, {box.max.x, box.max.y, max_z}}.for_each([&](const Coord& voxel) {
            const std::size_t id = consume_varint(data);
            if (id >= palette.size() || !palette[id]) {
                throw_error(DiagnosticCode::corrupt_data,
                            "invalid Sponge schematic: the block data uses index {}, which is not in the palette", id);
            }
            if (*palette[id] != 0) writer.set(voxel, *palette[id]);
        });
        blocks.prune();
    }
    return blocks;
}

/// Throws an error that names the actual format if `root` is not a Sponge schematic.
void reject_other_formats(const NbtValue& root) {
    if (root.find("Materials")) {
        throw_error(DiagnosticCode::unsupported,
                    "unsupported format: MCEdit .schematic; load the file in WorldEdit and save it as .schem");
    }
    if (root.find("Regions"))
        throw_error(DiagnosticCode::unsupported, "unsupported format: Litematica; export the file as a Sponge .schem");
    if (root.find("Data") && !root.find("Width")) {
        throw_error(DiagnosticCode::unsupported,
                    "unsupported format: Minecraft world settings; open the directory that contains this file");
    }
    if (!root.find("Width")) {
        throw_error(DiagnosticCode::unsupported,
                    "unsupported format: NBT data without a \"Width\" tag (expected a Sponge schematic)");
    }
}

/// Matches any gzip-compressed NBT data, so that related formats can be rejected with a specific error.
bool is_schem(const Bytes& header_bytes) {
    return header_bytes.as_text().starts_with("\x1f\x8b") &&
           decompress_zlib_prefix(header_bytes).starts_with(static_cast<char>(NbtValue::Type::compound));
}

/// Opens a Sponge schematic of version 1 to 3.
VoxelReader open_schem(const VoxelOpenContext& context) {
    const RawFile& file = context.files.front();
    const Bytes bytes = decompress_zlib(file.input->read(ByteRange{0, file.input->size()}), max_decompressed_bytes);
    const NbtValue root = NbtValue::parse_root(bytes);
    const NbtValue schematic = root.find("Schematic").value_or(root);
    reject_other_formats(schematic);
    if (const std::int64_t version = schematic.at("Version").as_integer(); version > max_version) {
        throw_error(DiagnosticCode::unsupported, "unsupported Sponge schematic version {} (maximum {})", version,
                    max_version);
    }
    LandscapeTree blocks;
    if (const std::optional<NbtValue> blocks_tag = schematic.find("Blocks")) {
        blocks = read_blocks(read_bounds(schematic), blocks_tag->at("Palette"), blocks_tag->at("Data"), context.task);
    } else if (const std::optional<NbtValue> data = schematic.find("BlockData")) {
        blocks = read_blocks(read_bounds(schematic), schematic.at("Palette"), *data, context.task);
    }
    return make_in_memory_reader("schem", make_minecraft_style(), {std::move(blocks)});
}

}  // namespace

Format make_schem_format() {
    return {"Sponge schematic", "", "*.schem", "application/x-sponge-schematic", is_schem, RawVoxelsOpener{open_schem}};
}

}  // namespace cairn
