#include "loaders/formats/points/potree/v2/potree2_hierarchy.h"

#include "loaders/formats/points/potree/potree_encoding.h"

#include <map>

namespace cairn {
namespace {

constexpr std::size_t entry_size = 22;
constexpr std::size_t point_count_offset = 2;
constexpr std::size_t byte_range_offset = 6;

enum class EntryType : std::uint8_t { inner, leaf, proxy };

struct Entry {
    std::uint8_t child_mask = 0;
    std::uint32_t point_count = 0;
    ByteRange range;
};

/// Keyed by node name.
using EntryMap = std::map<std::string, Entry>;

/// Appends the page of `root` to `bytes`, followed by the pages that it references.
ByteRange append_page(const EntryMap& entries, const std::string& root, std::vector<std::byte>& bytes) {
    const auto is_proxy = [&](const std::string& name) {
        return name.size() == root.size() + potree2_levels_per_page && entries.at(name).child_mask != 0;
    };
    std::vector<std::string> names{root};
    for (std::size_t index = 0; index < names.size(); ++index) {
        const unsigned child_mask = is_proxy(names[index]) ? 0 : entries.at(names[index]).child_mask;
        for (unsigned octant = 0; octant < 8; ++octant) {
            if ((child_mask >> octant & 1U) != 0) names.push_back(names[index] + static_cast<char>('0' + octant));
        }
    }

    const ByteRange page_range{bytes.size(), names.size() * entry_size};
    bytes.resize(page_range.end());
    for (std::size_t entry_offset = page_range.offset; const std::string& name : names) {
        const Entry& entry = entries.at(name);
        const ByteRange range = is_proxy(name) ? append_page(entries, name, bytes) : entry.range;
        const EntryType node_type = entry.child_mask == 0 ? EntryType::leaf : EntryType::inner;
        store_unaligned(&bytes[entry_offset], is_proxy(name) ? EntryType::proxy : node_type);
        store_unaligned(&bytes[entry_offset + 1], entry.child_mask);
        store_unaligned(&bytes[entry_offset + point_count_offset], entry.point_count);
        store_unaligned(&bytes[entry_offset + byte_range_offset], range);
        entry_offset += entry_size;
    }
    return page_range;
}

}  // namespace

std::vector<NodeRecord> decode_potree2_page(const NodeKey& root, const Bytes& page) {
    return read_breadth_first(root, page, entry_size, [](const Bytes& entry, NodeRecord& record) {
        record.range = entry.at<ByteRange>(byte_range_offset);
        record.has_page = entry.at<EntryType>(0) == EntryType::proxy;
        // Older converters write a stale point count for empty nodes.
        record.count = record.range.size == 0 ? 0 : entry.at<std::uint32_t>(point_count_offset);
        record.has_content = !record.has_page && record.count > 0;
        return record.has_page ? 0U : entry.at<std::uint8_t>(1);
    });
}

Potree2Hierarchy encode_potree2_hierarchy(std::span<const NodeRecord> nodes) {
    Potree2Hierarchy hierarchy;
    EntryMap entries{{"r", {}}};
    for (const NodeRecord& node : nodes) {
        std::string name = format_potree_name(node.key);
        entries[name].point_count = static_cast<std::uint32_t>(node.count);
        entries[name].range = node.range;
        hierarchy.depth = std::max(hierarchy.depth, node.key.level);
        while (name.size() > 1) {
            const int octant = name.back() - '0';
            name.pop_back();
            entries[name].child_mask |= static_cast<std::uint8_t>(1U << octant);
        }
    }
    hierarchy.first_page_size = append_page(entries, "r", hierarchy.bytes).size;
    return hierarchy;
}

}  // namespace cairn
