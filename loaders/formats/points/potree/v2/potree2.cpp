#include "loaders/formats/points/potree/v2/potree2.h"

#include "loaders/crs/coordinate_system.h"
#include "loaders/formats/points/potree/potree_encoding.h"
#include "loaders/formats/points/potree/v2/potree2_columns.h"
#include "loaders/formats/points/potree/v2/potree2_hierarchy.h"
#include "loaders/io/codec/compression.h"
#include "loaders/io/codec/json_types.h"
#include "octree/core/string_utils.h"

namespace cairn {
namespace {

struct Potree2Metadata {
    FilePtr hierarchy_file;
    FilePtr octree_file;
    std::uint64_t first_chunk_size = 0;
    bool is_brotli_encoded = false;
    bool has_cairn_extension = false;
    RecordLayout layout;
    std::vector<ColumnGroup> groups;
};

class Potree2Source final : public PointSource {
public:
    Potree2Source(TreeInfo info, Potree2Metadata metadata)
        : PointSource(std::move(info)), metadata_(std::move(metadata)) {}

    std::vector<NodeRecord> get_initial_records() const override {
        return {{.has_page = metadata_.first_chunk_size > 0, .range = {0, metadata_.first_chunk_size}}};
    }

    DataLocation locate_page(const NodeRecord& node) const override { return {metadata_.hierarchy_file, node.range}; }

    std::vector<NodeRecord> decode_page(const NodeRecord& node, const Bytes& bytes) const override {
        return decode_potree2_page(node.key, bytes);
    }

    DataLocation locate_content(const NodeRecord& node) const override { return {metadata_.octree_file, node.range}; }

    PointBatch decode_points(const NodeRecord& node, const Bytes& bytes,
                             const AttributeSelection& /*requested_attributes*/) const override {
        // Cairn stores any number of coincident points in one node, so the compression ratio of its output is
        // unbounded.
        if (metadata_.is_brotli_encoded && !metadata_.has_cairn_extension)
            check_compression_ratio(bytes.size(), node.count, metadata_.layout.stride);
        if (metadata_.is_brotli_encoded)
            return decode_brotli_node(bytes, node.count, metadata_.layout, metadata_.groups);
        return metadata_.layout.view_records(bytes);
    }

private:
    Potree2Metadata metadata_;
};

void read_attributes(const Json& json, Potree2Metadata& metadata) {
    for (const Json& attribute : json.at("attributes")) {
        ColumnGroup group{.offset = metadata.layout.stride};
        append_potree_attribute(metadata.layout, attribute);
        group.size = metadata.layout.stride - group.offset;
        if (attribute["name"] == "position" && group.size == 12) group.kind = ColumnGroup::Kind::position;
        if (attribute["name"] == "rgb" && group.size == 6) group.kind = ColumnGroup::Kind::rgb;
        metadata.groups.push_back(group);
    }
    metadata.layout.validate();
    set_position_quantization(metadata.layout, read_vec3(json.at("scale")), read_vec3(json.at("offset")));
}

void read_cairn_extension(const Json& json, RecordLayout& layout, TreeInfo& info) {
    if (const auto version = json.at("version").get<int>(); version > cairn_extension_version) {
        throw_error(DiagnosticCode::unsupported,
                    "unsupported Potree metadata: cairn.version is {} (maximum {}); a newer Cairn is required", version,
                    cairn_extension_version);
    }
    info.coordinate_system = json.at("coordinateSystem");
    info.inlier_bounds = json.value("bulk", Box{});
    info.dense_outline = json.value("denseOutline", std::vector<glm::dvec3>{});
    if (!json.at("exactPositions").get<bool>()) return;
    std::erase_if(layout.fields, [](const Field& field) { return is_position(field.attribute); });
    for (Field& field : layout.fields) {
        if (std::ranges::count(exact_position_names, field.attribute.name) > 0)
            field.attribute.name = field.attribute.name.back();
    }
    layout.validate();
}

bool is_potree2(const Bytes& header_bytes) {
    return is_json_with_key(header_bytes, "firstChunkSize");
}

PointSourcePtr open_potree2(const OpenContext& context) {
    return read_json(context.header_bytes, [&](const Json& json) {
        if (const std::string version = json.value("version", "2.0"); !version.starts_with("2.")) {
            throw_error(DiagnosticCode::unsupported, "unsupported Potree metadata: version is \"{}\" (expected 2.x)",
                        make_excerpt(version));
        }
        Potree2Metadata metadata;
        metadata.hierarchy_file = context.file->resolve_sibling("hierarchy.bin");
        metadata.octree_file = context.file->resolve_sibling("octree.bin");
        metadata.first_chunk_size = json.at("hierarchy").at("firstChunkSize").get<std::uint64_t>();
        metadata.is_brotli_encoded = get_string_or_empty(json, "encoding") == "BROTLI";
        read_attributes(json, metadata);

        TreeInfo info;
        info.name = context.get_directory_name();
        info.format = "potree2";
        info.cube = {read_vec3(json.at("boundingBox").at("min")), read_vec3(json.at("boundingBox").at("max"))};
        info.bounds = metadata.layout.get_declared_bounds();
        info.spacing = json.at("spacing").get<double>();
        if (json.contains("points")) info.point_count = json["points"].get<std::uint64_t>();
        info.has_uniform_grid = true;
        metadata.has_cairn_extension = json.contains(cairn_extension_key);
        if (metadata.has_cairn_extension) {
            read_cairn_extension(json[cairn_extension_key], metadata.layout, info);
        } else {
            info.coordinate_system = parse_coordinate_system(get_string_or_empty(json, "projection"));
        }
        info.attributes = metadata.layout.get_attributes();
        return std::make_shared<const Potree2Source>(std::move(info), std::move(metadata));
    });
}

}  // namespace

Format make_potree2_format() {
    return {.title = "Potree 2",
            .metadata_file_name = "metadata.json",
            .file_patterns = "metadata.json",
            .mime_types = "",
            .matches_header = is_potree2,
            .open = open_potree2,
            .marker_file_name = "octree.bin"};
}

}  // namespace cairn
