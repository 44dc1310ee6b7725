#include "loaders/formats/voxels/minecraft/chunk.h"

#include "loaders/formats/voxels/minecraft/block_colors.h"
#include "loaders/io/codec/compression.h"
#include "octree/core/string_utils.h"

#include <lz4.h>

namespace cairn {
namespace {

using BlockLeaf = LandscapeTree::Leaf;
using Section = std::array<Voxel, std::size_t{chunk_edge_blocks} * chunk_edge_blocks * chunk_edge_blocks>;

static_assert(BlockLeaf::span.x == chunk_edge_blocks && BlockLeaf::span.y == chunk_edge_blocks,
              "A section must be a vertical stack of whole leaves");

constexpr std::size_t max_chunk_bytes = std::size_t{64} << 20U;

/// The Y index of a section is one byte.
constexpr int max_section_count = 256;

/// Decodes the framing of Java's LZ4BlockOutputStream.
Bytes decompress_lz4_blocks(const Bytes& compressed_bytes) {
    constexpr std::size_t block_header_size = 21;
    constexpr unsigned uncompressed_method = 0x10;
    std::string output;
    for (std::size_t byte_offset = 0; byte_offset < compressed_bytes.size();) {
        if (const std::string_view magic = compressed_bytes.read_text(byte_offset, 8); magic != "LZ4Block") {
            throw_error(DiagnosticCode::corrupt_data,
                        R"(corrupt LZ4 block at offset {}: magic is "{}" (expected "LZ4Block"))", byte_offset,
                        make_excerpt(magic));
        }
        const Bytes block = compressed_bytes.slice(byte_offset + block_header_size,
                                                   compressed_bytes.at<std::uint32_t>(byte_offset + 9));
        const std::size_t decompressed_size = compressed_bytes.at<std::uint32_t>(byte_offset + 13);
        if (decompressed_size == 0) break;
        if (const std::size_t total_size = output.size() + std::max(decompressed_size, block.size());
            total_size > max_chunk_bytes) {
            throw_error(DiagnosticCode::limit_exceeded, "LZ4 data decompresses to at least {} bytes (maximum {})",
                        total_size, max_chunk_bytes);
        }
        if ((compressed_bytes.at<std::uint8_t>(byte_offset + 8) & 0xf0U) == uncompressed_method) {
            output += block.as_text();
        } else {
            output.resize(output.size() + decompressed_size);
            const int decoded_size = LZ4_decompress_safe(
                reinterpret_cast<const char*>(block.data()), &output[output.size() - decompressed_size],
                static_cast<int>(block.size()), static_cast<int>(decompressed_size));
            if (decoded_size != static_cast<int>(decompressed_size)) {
                throw_error(DiagnosticCode::corrupt_data,
                            "corrupt LZ4 block at offset {}: LZ4_decompress_safe returned {} (expected {} bytes)",
                            byte_offset, decoded_size, decompressed_size);
            }
        }
        byte_offset += block_header_size + block.size();
    }
    return Bytes::adopt(std::move(output));
}

/// The encoding of a palette entry differs between game versions.
std::string_view read_block_name(const NbtValue& entry) {
    if (entry.get_type() == NbtValue::Type::text) return entry.as_string();
    for (const char* key : {"Name", "id", ""}) {
        if (const std::optional<NbtValue> name = entry.find(key)) return name->as_string();
    }
    throw_error(DiagnosticCode::corrupt_data,
                R"(invalid Minecraft section: a palette entry has no "Name" or "id" tag)");
}

/// Returns false if the section contains only air.
bool read_section(const NbtValue& block_states, Section& blocks) {
    std::vector<Voxel> palette;
    block_states.at("palette").for_each([&](std::string_view, const NbtValue& entry) {
        if (palette.size() == blocks.size()) {
            throw_error(DiagnosticCode::corrupt_data,
                        "invalid Minecraft section: the palette exceeds the maximum of {} entries", blocks.size());
        }
        palette.push_back(get_block_by_name(read_block_name(entry)));
    });
    if (std::ranges::all_of(palette, [](Voxel block) { return block == 0; })) return false;
    if (palette.size() == 1) {
        blocks.fill(palette.front());
        return true;
    }
    const auto bits_per_index = std::max(4U, static_cast<unsigned>(std::bit_width(palette.size() - 1)));
    const std::size_t indices_per_word = 64 / bits_per_index;
    const std::span<const std::byte> words = block_states.at("data").as_array(NbtValue::Type::i64s);
    const std::size_t expected_size = (blocks.size() + indices_per_word - 1) / indices_per_word * 8;
    if (words.size() != expected_size) {
        throw_error(DiagnosticCode::corrupt_data,
                    "invalid Minecraft section: \"data\" has {} bytes (expected {} for {} palette entries)",
                    words.size(), expected_size, palette.size());
    }
    for (std::size_t first_index = 0; first_index < blocks.size(); first_index += indices_per_word) {
        auto word = load_big_endian<std::uint64_t>(&words[first_index / indices_per_word * 8]);
        for (std::size_t i = first_index; i < std::min(first_index + indices_per_word, blocks.size());
             ++i, word >>= bits_per_index) {
            const std::size_t palette_index = word & ((std::uint64_t{1} << bits_per_index) - 1);
            if (palette_index >= palette.size()) {
                throw_error(DiagnosticCode::corrupt_data, "invalid Minecraft section: palette index is {} (maximum {})",
                            palette_index, palette.size() - 1);
            }
            blocks[i] = palette[palette_index];
        }
    }
    return true;
}

Bytes decompress_chunk(unsigned compression_method, const Bytes& compressed_bytes) {
    switch (compression_method) {
        case 1:
        case 2: return decompress_zlib(compressed_bytes, max_chunk_bytes);
        case 3: return compressed_bytes;
        case 4: return decompress_lz4_blocks(compressed_bytes);
        default:
            throw_error(DiagnosticCode::unsupported,
                        "unsupported Minecraft chunk: compression method is {} (expected 1 to 4)", compression_method);
    }
}

}  // namespace

Bytes ChunkDecompressor::decompress(unsigned compression_method, const Bytes& compressed_bytes) {
    if (remaining_bytes_ <= 0) {
        throw_error(DiagnosticCode::limit_exceeded,
                    "Minecraft region decompresses to more than the maximum of {} bytes", max_region_bytes);
    }
    try {
        Bytes bytes = decompress_chunk(compression_method, compressed_bytes);
        remaining_bytes_ -= static_cast<std::int64_t>(bytes.size());
        return bytes;
    } catch (const Error& error) {
        if (error.get_diagnostic().code == DiagnosticCode::limit_exceeded) remaining_bytes_ -= max_region_bytes / 2;
        throw;
    }
}

glm::ivec2 read_chunk_position(const NbtValue& chunk) {
    const std::optional<NbtValue> x_tag = chunk.find("xPos");
    if (!x_tag && chunk.find("Level")) {
        throw_error(DiagnosticCode::unsupported,
                    "unsupported Minecraft chunk: the \"Level\" tag indicates a version before 1.18; update the world "
                    "with the game's Optimize World");
    }
    if (!x_tag) {
        throw_error(DiagnosticCode::unsupported,
                    R"(Minecraft chunk has no "xPos" tag and no blocks; open the "region" directory of the world)");
    }
    const glm::dvec2 position(x_tag->as_integer(), chunk.at("zPos").as_integer());
    constexpr int max_distance_blocks = max_voxel_coord - VoxelChunk::edge_length;
    if (glm::length(position) * chunk_edge_blocks > max_distance_blocks) {
        throw_error(DiagnosticCode::limit_exceeded,
                    "Minecraft chunk position is ({}, {}) (maximum {} chunks from the origin)", position.x, position.y,
                    max_distance_blocks / chunk_edge_blocks);
    }
    return position;
}

std::vector<std::pair<Coord, BlockLeaf>> decode_chunk_leaves(const NbtValue& chunk, const glm::ivec2& position) {
    std::vector<std::pair<Coord, BlockLeaf>> leaves;
    const std::optional<NbtValue> sections = chunk.find("sections");
    if (!sections) return leaves;
    int section_count = 0;
    sections->for_each([&](std::string_view, const NbtValue& section) {
        if (++section_count > max_section_count) {
            throw_error(DiagnosticCode::corrupt_data,
                        "invalid Minecraft chunk: \"sections\" exceeds the maximum of {} entries", max_section_count);
        }
        const std::optional<NbtValue> block_states = section.find("block_states");
        Section blocks;  // NOLINT(*-member-init): filled by `read_section`.
        if (!block_states || !read_section(*block_states, blocks)) return;
        Coord origin = Coord(position, static_cast<std::int8_t>(section.at("Y").as_integer())) * chunk_edge_blocks;
        for (std::size_t first_index = 0; first_index < blocks.size();
             first_index += BlockLeaf::Shape::slot_count, origin.z += BlockLeaf::span.z) {
            const std::span values = std::span(blocks).subspan(first_index, BlockLeaf::Shape::slot_count);
            const auto active_mask = BlockLeaf::Mask::from_predicate([&](unsigned slot) { return values[slot] != 0; });
            leaves.emplace_back(origin,
                                BlockLeaf(active_mask, {values.begin(), std::ranges::remove(values, 0U).begin()}));
        }
    });
    return leaves;
}

}  // namespace cairn
