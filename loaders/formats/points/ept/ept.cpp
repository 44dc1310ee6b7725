#include "loaders/formats/points/ept/ept.h"

#include "loaders/crs/coordinate_system.h"
#include "loaders/formats/points/las_laz/las_laz.h"
#include "loaders/io/codec/compression.h"
#include "loaders/io/codec/json.h"
#include "octree/core/string_utils.h"

#include <charconv>

namespace cairn {
namespace {

struct DataType {
    std::string_view name;
    std::string_view extension;
    PointBatch (*decode)(const Bytes& bytes, std::uint64_t point_count, const RecordLayout& layout,
                         const AttributeSelection& requested_attributes);
};

constexpr std::array data_types{
    DataType{"binary", "bin",
             [](const Bytes& bytes, std::uint64_t point_count, const RecordLayout& layout, const AttributeSelection&) {
                 if (bytes.size() / layout.stride < point_count) {
                     throw_error(DiagnosticCode::corrupt_data, "truncated EPT node: {} points are stored (expected {})",
                                 bytes.size() / layout.stride, point_count);
                 }
                 return layout.view_records(bytes);
             }},
    DataType{"zstandard", "zst",
             [](const Bytes& bytes, std::uint64_t point_count, const RecordLayout& layout, const AttributeSelection&) {
                 return layout.view_records(decompress_zstd(bytes, point_count, layout.stride));
             }},
    DataType{
        "laszip", "laz",
        [](const Bytes& bytes, std::uint64_t, const RecordLayout&, const AttributeSelection& requested_attributes) {
            return decode_las_file(bytes, requested_attributes);
        }},
};

std::string format_node_key(const NodeKey& key) {
    return fmt::format("{}-{}-{}-{}", key.level, key.cell.x, key.cell.y, key.cell.z);
}

NodeKey parse_node_key(const std::string& text) {
    NodeKey key;
    const char* cursor = text.data();
    const char* const end = cursor + text.size();
    cursor = std::from_chars(cursor, end, key.level).ptr;
    for (int axis = 0; axis < 3 && cursor != end; ++axis) cursor = std::from_chars(cursor + 1, end, key.cell[axis]).ptr;
    if (format_node_key(key) != text) {
        throw_error(DiagnosticCode::corrupt_data, "invalid EPT node key \"{}\" (expected LEVEL-X-Y-Z)",
                    make_excerpt(text));
    }
    return key;
}

class EptSource final : public PointSource {
public:
    EptSource(TreeInfo info, FilePtr metadata_file, RecordLayout layout, const DataType& data_type, bool has_gzip_pages)
        : PointSource(std::move(info)),
          metadata_file_(std::move(metadata_file)),
          layout_(std::move(layout)),
          data_type_(data_type),
          has_gzip_pages_(has_gzip_pages) {}

    std::vector<NodeRecord> get_initial_records() const override { return {{.has_page = true}}; }

    DataLocation locate_page(const NodeRecord& node) const override {
        return {metadata_file_->resolve_sibling(
            fmt::format("ept-hierarchy/{}.json{}", format_node_key(node.key), has_gzip_pages_ ? ".gz" : ""))};
    }

    std::vector<NodeRecord> decode_page(const NodeRecord& /*node*/, const Bytes& bytes) const override {
        // If the server sent `Content-Encoding: gzip`, the HTTP client has already decompressed the page.
        const Bytes text = has_gzip_pages_ && !is_json(bytes) ? decompress_zlib(bytes, max_json_bytes) : bytes;
        return read_json(text, [](const Json& page) {
            std::vector<NodeRecord> records;
            for (const auto& [key, value] : page.get_ref<const Json::object_t&>()) {
                const auto point_count = value.get<std::int64_t>();
                records.push_back({.key = parse_node_key(key),
                                   .count = static_cast<std::uint64_t>(std::max<std::int64_t>(point_count, 0)),
                                   .has_content = point_count > 0,
                                   .has_page = point_count < 0});
            }
            return records;
        });
    }

    DataLocation locate_content(const NodeRecord& node) const override {
        return {metadata_file_->resolve_sibling(
            fmt::format("ept-data/{}.{}", format_node_key(node.key), data_type_.extension))};
    }

    PointBatch decode_points(const NodeRecord& node, const Bytes& bytes,
                             const AttributeSelection& requested_attributes) const override {
        return data_type_.decode(bytes, node.count, layout_, requested_attributes);
    }

private:
    FilePtr metadata_file_;
    RecordLayout layout_;
    DataType data_type_;
    bool has_gzip_pages_;
};

ScalarType read_scalar_type(const Json& dimension) {
    const auto kind = dimension.at("type").get<std::string>();
    const auto bit_width = 8 * dimension.at("size").get<std::uint64_t>();
    if (kind == "signed" || kind == "unsigned") {
        return parse_scalar_type(fmt::format("{}int{}", kind == "signed" ? "" : "u", bit_width));
    }
    if (!kind.starts_with("float")) {
        throw_error(DiagnosticCode::unsupported,
                    "unsupported EPT schema: type is \"{}\" (expected signed, unsigned or float)", make_excerpt(kind));
    }
    if (bit_width != 32 && bit_width != 64) {
        throw_error(DiagnosticCode::unsupported, "unsupported EPT schema: float size is {} (expected 4 or 8)",
                    bit_width / 8);
    }
    return bit_width == 32 ? ScalarType::float32 : ScalarType::float64;
}

RecordLayout read_schema(const Json& schema) {
    RecordLayout layout;
    for (const Json& dimension : schema) {
        Attribute attribute{get_canonical_name(dimension.at("name").get<std::string>()), read_scalar_type(dimension),
                            dimension.value("scale", 1.0), dimension.value("offset", 0.0)};
        if (dimension.value("minimum", Json()).is_number() && dimension.value("maximum", Json()).is_number()) {
            attribute.range = {dimension["minimum"].get<double>(), dimension["maximum"].get<double>()};
        }
        layout.append(std::move(attribute));
    }
    layout.validate();
    return layout;
}

/// `boundsConforming` is rounded outwards; the schema statistics, if present, are exact.
Box read_bounds(const Json& json, const RecordLayout& layout) {
    const Box bounds = layout.get_declared_bounds();
    if (!bounds.empty() || !json.contains("boundsConforming")) return bounds;
    return {read_vec3(json["boundsConforming"]), read_vec3(json["boundsConforming"], 3)};
}

std::string read_coordinate_system(const Json& srs) {
    const std::string horizontal_code = get_string_or_empty(srs, "horizontal");
    const std::string wkt = get_string_or_empty(srs, "wkt");
    return wkt.empty() && !horizontal_code.empty()
               ? fmt::format("{}:{}", get_string_or_empty(srs, "authority"), horizontal_code)
               : wkt;
}

bool is_ept(const Bytes& header_bytes) {
    return is_json_with_key(header_bytes, "dataType") && is_json_with_key(header_bytes, "schema");
}

PointSourcePtr open_ept(const OpenContext& context) {
    return read_json(context.header_bytes, [&](const Json& json) {
        const auto type_name = json.at("dataType").get<std::string>();
        const auto* data_type = std::ranges::find(data_types, type_name, &DataType::name);
        if (data_type == data_types.end()) {
            throw_error(DiagnosticCode::unsupported,
                        "unsupported EPT dataType \"{}\" (expected binary, zstandard or laszip)",
                        make_excerpt(type_name));
        }

        RecordLayout layout = read_schema(json.at("schema"));

        TreeInfo info;
        info.name = context.get_directory_name();
        info.format = "ept";
        info.cube = {read_vec3(json.at("bounds")), read_vec3(json.at("bounds"), 3)};
        info.bounds = read_bounds(json, layout);
        info.spacing = info.cube.get_max_edge_length() / json.value("span", 0.0);
        if (json.contains("points")) info.point_count = json["points"].get<std::uint64_t>();
        info.has_uniform_grid = type_name != "laszip";
        info.attributes = layout.get_attributes();
        info.coordinate_system = parse_coordinate_system(read_coordinate_system(json.value("srs", Json::object())));
        return std::make_shared<const EptSource>(std::move(info), context.file, std::move(layout), *data_type,
                                                 get_string_or_empty(json, "hierarchyType") == "gzip");
    });
}

}  // namespace

Format make_ept_format() {
    return {"EPT", "ept.json", "ept.json", "application/x-ept", is_ept, open_ept};
}

}  // namespace cairn
