#include "loaders/dataset/cache/index_file.h"

#include "loaders/io/codec/checksum.h"
#include "loaders/io/codec/diagnostic_json.h"
#include "loaders/io/codec/json_types.h"

namespace cairn {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Interval, low, high)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Attribute, name, type, scale, offset, range)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BitField, shift, width)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Field, attribute, offset, bit_field)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RecordLayout, stride, fields)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TreeInfo, name, format, bounds, attributes, coordinate_system, diagnostics, cube,
                                   spacing, inlier_bounds, has_uniform_grid, dense_outline)

namespace {

/// Increment the number whenever a change to a reader or to the indexer changes the content of entries.
constexpr std::string_view writer_version = "Cairn " CAIRN_VERSION ", index 4";

struct Footer {
    std::uint64_t size = 0;
    std::uint64_t checksum = 0;
};

struct StoredNode {
    std::uint64_t level = 0;
    glm::u64vec3 cell{};
    ByteRange range;
};

}  // namespace

void write_index(const OctreeIndex& index, const std::string& version, const FileHandle& file, std::uint64_t offset) {
    std::vector<std::uint8_t> node_table(index.nodes.size() * sizeof(StoredNode));
    for (std::size_t byte_offset = 0; const NodeRecord& node : index.nodes) {
        store_unaligned(reinterpret_cast<std::byte*>(&node_table[byte_offset]),
                        StoredNode{node.key.level, node.key.cell, node.range});
        byte_offset += sizeof(StoredNode);
    }
    const std::vector<std::uint8_t> metadata = Json::to_cbor({{"writer", writer_version},
                                                              {"version", version},
                                                              {"info", index.info},
                                                              {"layout", index.layout},
                                                              {"nodes", Json::binary(std::move(node_table))}});
    const std::span bytes = std::as_bytes(std::span(metadata));
    const Footer footer{bytes.size(), compute_crc32c(bytes)};
    file.write(offset, bytes);
    file.write(offset + bytes.size(), std::as_bytes(std::span(&footer, 1)));
}

std::optional<StoredIndex> read_index(const FileHandle& file) {
    if (file.size() < sizeof(Footer)) return std::nullopt;
    const std::uint64_t footer_offset = file.size() - sizeof(Footer);
    const auto footer = file.read(ByteRange{footer_offset, sizeof(Footer)}).at<Footer>(0);
    if (footer.size == 0 || footer.size > std::min(footer_offset, max_payload_bytes)) return std::nullopt;
    const Bytes metadata = file.read(ByteRange{footer_offset - footer.size, footer.size});
    if (compute_crc32c(metadata.as_span()) != footer.checksum) return std::nullopt;
    const Json json = Json::from_cbor(metadata.as_text(), true, false);
    if (!json.is_object() || json.value("writer", "") != writer_version) return std::nullopt;

    StoredIndex stored_index{{json["info"], json["layout"], {}}, json["version"]};
    OctreeIndex& index = stored_index.index;
    std::uint64_t point_count = 0;
    const Bytes node_table = Bytes::borrow(std::as_bytes(std::span(json["nodes"].get_binary())));
    for (std::size_t byte_offset = 0; byte_offset < node_table.size(); byte_offset += sizeof(StoredNode)) {
        const auto [level, cell, range] = node_table.at<StoredNode>(byte_offset);
        index.nodes.push_back({.key = {static_cast<std::uint32_t>(level), cell},
                               .count = range.size / index.layout.stride,
                               .has_content = true,
                               .range = range});
        point_count += index.nodes.back().count;
    }
    index.info.point_count = point_count;
    return stored_index;
}

}  // namespace cairn
