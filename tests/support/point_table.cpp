#include "support/point_table.h"

#include "loaders/dataset/open/open_dataset.h"
#include "loaders/io/file_system.h"
#include "octree/stream/traversal.h"

#include <algorithm>
#include <cmath>

namespace cairn::test {

PointTable read_point_table(const Path& source) {
    FileSystem file_system;
    const PointReaderPtr reader = open_point_reader(find_dataset(std::array{source.string()}, file_system, {}), {}, {});
    PointTable table;
    for (std::size_t chunk_index = 0; chunk_index < reader->get_description().chunk_count; ++chunk_index) {
        reader->read(chunk_index, [&](std::span<const std::byte> records) {
            const PointBatch batch = reader->get_layout().view_records(Bytes::borrow(records));
            for (const Field& field : reader->get_layout().fields) {
                std::ranges::copy(batch.read_values(*batch.find(field.attribute.name)),
                                  std::back_inserter(table[field.attribute.name]));
            }
        });
    }

    // Sort by rounded position, which is invariant under a change of quantization offset.
    std::vector<std::array<double, 4>> sort_keys(table["x"].size());
    for (std::size_t i = 0; i < sort_keys.size(); ++i) {
        sort_keys[i] = {std::round(table["x"][i] * 1e4), std::round(table["y"][i] * 1e4),
                        std::round(table["z"][i] * 1e4), static_cast<double>(i)};
    }
    std::ranges::sort(sort_keys);
    for (auto& [name, values] : table) {
        const std::vector<double> unsorted_values = values;
        std::ranges::transform(sort_keys, values.begin(),
                               [&](const auto& key) { return unsorted_values[static_cast<std::size_t>(key[3])]; });
    }
    return table;
}

void for_each_node(const PointSource& source,
                   const std::function<void(const NodeRecord&, const PointBatch&)>& visitor) {
    const auto read_node = [&](const NodeRecord& node) {
        const DataLocation location = source.locate_content(node);
        visitor(node, source.decode_points(node, start_read(*location.resource, location.range, {})(), {{}, true}));
        return false;
    };
    const Diagnostics diagnostics = traverse_tree(source, {read_node});
    if (!diagnostics.empty()) throw_diagnostic(diagnostics.front());
}

PointTable filter_rows(const PointTable& table, const RowPredicate& predicate) {
    PointTable filtered_table;
    for (std::size_t row = 0; row < table.at("x").size(); ++row) {
        if (!predicate([&](const char* name) { return table.at(name)[row]; })) continue;
        for (const auto& [name, values] : table) filtered_table[name].push_back(values[row]);
    }
    return filtered_table;
}

}  // namespace cairn::test
