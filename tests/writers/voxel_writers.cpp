#include "writers/voxel_writers.h"

#include "support/temporary_directory.h"

#include <fmt/core.h>
#include <lz4.h>
#include <zlib.h>

#include <algorithm>
#include <bit>

namespace cairn::test {
namespace {

std::string encode_dictionary(const std::map<std::string, std::string>& entries) {
    std::string output;
    append_bytes(output, static_cast<int>(entries.size()));
    for (const auto& [key, value] : entries) {
        for (const std::string& text : {key, value}) {
            append_bytes(output, static_cast<int>(text.size()));
            output += text;
        }
    }
    return output;
}

template <typename... T>
std::string encode_little_endian(const T&... values) {
    std::string output;
    append_bytes(output, values...);
    return output;
}

std::string encode_big_endian(std::integral auto value, std::size_t size_bytes) {
    std::string output = encode_little_endian(static_cast<std::uint64_t>(value)).substr(0, size_bytes);
    std::ranges::reverse(output);
    return output;
}

std::string encode_nbt_string(const std::string& value) {
    return encode_big_endian(value.size(), 2) + value;
}

std::string encode_nbt_tag(int type, const std::string& name, const std::string& payload) {
    return encode_big_endian(type, 1) + encode_nbt_string(name) + payload;
}

std::string encode_nbt_compound(const std::string& name, const std::string& members) {
    return encode_nbt_tag(10, name, members + '\0');
}

/// Assigns indices to block names in order of first use.
struct Palette {
    std::vector<std::string> names;

    std::size_t get_or_add_index(const std::string& block_name) {
        const std::string name = fmt::format("minecraft:{}", block_name.empty() ? "air" : block_name);
        if (std::ranges::count(names, name) == 0) names.push_back(name);
        return static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
    }
};

/// Calls `visit` with each position in Minecraft coordinates, in the storage order of Minecraft formats.
void for_each_block(const Coord& origin, const Coord& size, const std::function<void(const Coord&)>& visit) {
    VoxelBox::from_origin_and_size(Coord(0), {size.x, size.z, size.y}).for_each([&](const Coord& position) {
        visit(origin + Coord(position.x, position.z, position.y));
    });
}

std::string encode_section(const Coord& section_position, const BlockNameFunction& get_block_name,
                           const RegionOptions& options) {
    Palette palette;
    std::vector<std::uint64_t> palette_indices;
    for_each_block(section_position * 16, Coord(16), [&](const Coord& position) {
        palette_indices.push_back(palette.get_or_add_index(get_block_name(position)));
    });
    std::string entries =
        encode_big_endian(options.use_string_palette ? 8 : 10, 1) + encode_big_endian(palette.names.size(), 4);
    for (const std::string& name : palette.names) {
        entries += options.use_string_palette ? encode_nbt_string(name)
                                              : encode_nbt_tag(8, "Name", encode_nbt_string(name)) + '\0';
    }
    const auto bits_per_index = std::max<std::size_t>(4, std::bit_width(palette.names.size() - 1));
    std::vector<std::uint64_t> words((palette_indices.size() + 64 / bits_per_index - 1) / (64 / bits_per_index));
    for (std::size_t i = 0; i < palette_indices.size(); ++i)
        words[i / (64 / bits_per_index)] |= palette_indices[i] << (i % (64 / bits_per_index) * bits_per_index);
    std::string data = encode_big_endian(words.size(), 4);
    for (const std::uint64_t word : words) data += encode_big_endian(word, 8);
    return encode_nbt_compound("block_states", encode_nbt_tag(9, "palette", entries) +
                                                   (palette.names.size() > 1 ? encode_nbt_tag(12, "data", data) : "")) +
           encode_nbt_tag(1, "Y", encode_big_endian(section_position.y, 1)) + '\0';
}

std::string compress_chunk(const std::string& nbt, int compression_type) {
    if (compression_type != 4) return compression_type == 3 ? nbt : compress_deflate(nbt, compression_type == 1);
    std::string block(nbt.size() * 2, '\0');
    const int size =
        LZ4_compress_default(nbt.data(), block.data(), static_cast<int>(nbt.size()), static_cast<int>(block.size()));
    block.resize(static_cast<std::size_t>(size));
    return "LZ4Block&" + encode_little_endian(size, static_cast<int>(nbt.size()), 0) + block + "LZ4Block\x16" +
           encode_little_endian(0, 0, 0);
}

}  // namespace

VoxFileBuilder& VoxFileBuilder::append_chunk(const std::string& type, const std::string& content) {
    chunks_ += type + encode_little_endian(static_cast<int>(content.size()), 0) + content;
    return *this;
}

VoxFileBuilder& VoxFileBuilder::add_model(const Coord& size, const std::function<int(const Coord&)>& get_color_index) {
    std::string voxels;
    VoxelBox::from_origin_and_size(Coord(0), size).for_each([&](const Coord& position) {
        if (const int color_index = get_color_index(position); color_index != 0)
            append_bytes(voxels, glm::u8vec3(position), static_cast<std::uint8_t>(color_index));
    });
    return append_chunk("SIZE", encode_little_endian(size))
        .append_chunk("XYZI", encode_little_endian(static_cast<int>(voxels.size() / 4)) + voxels);
}

VoxFileBuilder& VoxFileBuilder::add_transform(int node_id, int child_id, const Coord& translation, int rotation,
                                              int layer_id, bool is_hidden) {
    const std::string translation_text = fmt::format("{} {} {}", translation.x, translation.y, translation.z);
    return append_chunk("nTRN", encode_little_endian(node_id) +
                                    encode_dictionary({{"_hidden", is_hidden ? "1" : "0"}}) +
                                    encode_little_endian(child_id, -1, layer_id, 1) +
                                    encode_dictionary({{"_t", translation_text}, {"_r", std::to_string(rotation)}}));
}

VoxFileBuilder& VoxFileBuilder::add_group(int node_id, const std::vector<int>& child_ids) {
    std::string content = encode_little_endian(node_id, 0, static_cast<int>(child_ids.size()));
    for (const int child_id : child_ids) append_bytes(content, child_id);
    return append_chunk("nGRP", content);
}

VoxFileBuilder& VoxFileBuilder::add_shape(int node_id, int model_index) {
    return append_chunk("nSHP", encode_little_endian(node_id, 0, 1, model_index, 0));
}

VoxFileBuilder& VoxFileBuilder::hide_layer(int layer_id) {
    return append_chunk(
        "LAYR", encode_little_endian(layer_id) + encode_dictionary({{"_hidden", "1"}}) + encode_little_endian(-1));
}

VoxFileBuilder& VoxFileBuilder::add_glass_material(int color_index) {
    return append_chunk(
        "MATL", encode_little_endian(color_index) + encode_dictionary({{"_type", "_glass"}, {"_trans", "0.6"}}));
}

std::string VoxFileBuilder::serialize() const {
    std::string palette = encode_little_endian(0xff0000ffU, 0xff00ff00U, 0xffff0000U, 0xffffffffU);
    palette.resize(1024);
    const std::string all_chunks = VoxFileBuilder(*this).append_chunk("RGBA", palette).chunks_;
    return "VOX " + encode_little_endian(200) + "MAIN" + encode_little_endian(0, static_cast<int>(all_chunks.size())) +
           all_chunks;
}

std::string make_schem_file(int version, const Coord& size, const BlockNameFunction& get_block_name,
                            const Coord& offset) {
    Palette palette;
    std::string palette_indices;
    for_each_block(Coord(0), size, [&](const Coord& position) {
        // Multiply by 100 to produce sparse indices and two-byte varints.
        std::size_t palette_index = palette.get_or_add_index(get_block_name(position)) * 100;
        for (; palette_index >= 128; palette_index >>= 7U) palette_indices += static_cast<char>(palette_index | 128U);
        palette_indices += static_cast<char>(palette_index);
    });
    std::string names;
    for (std::size_t i = 0; i < palette.names.size(); ++i)
        names += encode_nbt_tag(3, palette.names[i], encode_big_endian(i * 100, 4));
    const std::string blocks = encode_nbt_compound("Palette", names) +
                               encode_nbt_tag(7, version < 3 ? "BlockData" : "Data",
                                              encode_big_endian(palette_indices.size(), 4) + palette_indices);
    const std::string members = encode_nbt_tag(3, "Version", encode_big_endian(version, 4)) +
                                encode_nbt_tag(2, "Width", encode_big_endian(size.x, 2)) +
                                encode_nbt_tag(2, "Height", encode_big_endian(size.y, 2)) +
                                encode_nbt_tag(2, "Length", encode_big_endian(size.z, 2)) +
                                encode_nbt_tag(11, "Offset",
                                               encode_big_endian(3, 4) + encode_big_endian(offset.x, 4) +
                                                   encode_big_endian(offset.y, 4) + encode_big_endian(offset.z, 4));
    return compress_deflate(
        version < 3 ? encode_nbt_compound("Schematic", members + blocks)
                    : encode_nbt_compound(
                          "", encode_nbt_compound("Schematic", members + encode_nbt_compound("Blocks", blocks))),
        true);
}

std::string make_region_file(const std::vector<std::pair<int, int>>& chunks, const BlockNameFunction& get_block_name,
                             const RegionOptions& options) {
    std::string file(8192, '\0');
    for (const auto& [x, z] : chunks) {
        std::string sections = encode_big_endian(10, 1) + encode_big_endian(3, 4);
        for (int y = -1; y < 2; ++y) sections += encode_section({x, y, z}, get_block_name, options);
        const std::string members = encode_nbt_tag(9, "sections", sections) +
                                    encode_nbt_tag(3, "xPos", encode_big_endian(x, 4)) +
                                    encode_nbt_tag(3, "zPos", encode_big_endian(z, 4));
        const std::string compressed_chunk = compress_chunk(
            encode_nbt_compound("", options.use_pre_1_18_layout ? encode_nbt_compound("Level", members) : members),
            options.compression_type);
        const std::size_t sector_count = (compressed_chunk.size() + 5 + 4095) / 4096;
        const int chunk_index = (x & 31) + 32 * (z & 31);
        file.replace(4 * static_cast<std::size_t>(chunk_index), 4,
                     encode_big_endian(file.size() / 4096, 3) + encode_big_endian(sector_count, 1));
        file += encode_big_endian(compressed_chunk.size() + 1, 4) + encode_big_endian(options.compression_type, 1) +
                compressed_chunk;
        file.resize((file.size() + 4095) / 4096 * 4096);
    }
    return file;
}

std::string compress_deflate(const std::string& bytes, bool use_gzip_header) {
    z_stream stream{};
    deflateInit2(&stream, 1, Z_DEFLATED, MAX_WBITS + (use_gzip_header ? 16 : 0), 8, Z_DEFAULT_STRATEGY);
    std::string output(deflateBound(&stream, bytes.size()), '\0');
    stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
    stream.avail_in = static_cast<uInt>(bytes.size());
    stream.next_out = reinterpret_cast<Bytef*>(output.data());
    stream.avail_out = static_cast<uInt>(output.size());
    deflate(&stream, Z_FINISH);
    output.resize(stream.total_out);
    deflateEnd(&stream);
    return output;
}

}  // namespace cairn::test
