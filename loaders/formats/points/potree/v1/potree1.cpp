#include "loaders/formats/points/potree/v1/potree1.h"

#include "loaders/crs/coordinate_system.h"
#include "loaders/formats/points/las/las_layout.h"
#include "loaders/formats/points/las_laz/las_laz.h"
#include "loaders/formats/points/potree/potree_encoding.h"
#include "loaders/formats/points/potree/v1/potree1_attributes.h"
#include "loaders/io/file_system.h"
#include "octree/core/string_utils.h"

#include <charconv>

namespace cairn {
namespace {

constexpr int first_quantized_minor_version = 4;
constexpr std::size_t hierarchy_entry_size = 5;

/// Replaces a point count of 0, which some converters write for non-empty nodes.
constexpr std::uint64_t fallback_point_count = 5000;

struct Potree1Metadata {
    FilePtr root_file;  ///< Any file in the octree directory.
    std::string extension;
    /// Levels per directory and per `.hrc` file; 0 if the hierarchy is inline.
    std::uint32_t hierarchy_step_size = 0;
    std::vector<NodeRecord> initial_records;
    std::optional<RecordLayout> binary_layout;  ///< Absent if the nodes are LAS or LAZ files.
    std::optional<double> scale;                ///< Absent if binary positions are floats in world coordinates.
};

void set_point_count(NodeRecord& record, std::uint64_t point_count) {
    record.has_content = true;
    record.is_count_estimated = point_count == 0;
    record.count = point_count == 0 ? fallback_point_count : point_count;
}

class Potree1Source final : public PointSource {
public:
    Potree1Source(TreeInfo info, Potree1Metadata metadata)
        : PointSource(std::move(info)), metadata_(std::move(metadata)) {}

    std::vector<NodeRecord> get_initial_records() const override { return metadata_.initial_records; }

    DataLocation locate_page(const NodeRecord& node) const override { return {get_node_file(node.key, ".hrc")}; }

    std::vector<NodeRecord> decode_page(const NodeRecord& node, const Bytes& bytes) const override {
        return read_breadth_first(node.key, bytes, hierarchy_entry_size, [&](const Bytes& entry, NodeRecord& record) {
            const unsigned child_mask = entry.at<std::uint8_t>(0);
            set_point_count(record, entry.at<std::uint32_t>(1));
            record.has_page = child_mask != 0 && record.key.level == node.key.level + metadata_.hierarchy_step_size;
            return record.has_page ? 0 : child_mask;
        });
    }

    DataLocation locate_content(const NodeRecord& node) const override {
        return {get_node_file(node.key, metadata_.extension)};
    }

    PointBatch decode_points(const NodeRecord& node, const Bytes& bytes,
                             const AttributeSelection& requested_attributes) const override {
        if (!metadata_.binary_layout) return decode_las_file(bytes, requested_attributes);
        if (bytes.empty() && !node.is_count_estimated && node.count > 0) {
            throw_error(DiagnosticCode::corrupt_data, "truncated Potree node: the file is empty (expected {} points)",
                        node.count);
        }
        RecordLayout layout = *metadata_.binary_layout;
        if (metadata_.scale)
            set_position_quantization(layout, glm::dvec3(*metadata_.scale), node.key.get_bounds(get_info().cube).min);
        PointBatch batch = layout.view_records(bytes);
        decode_normals(batch, requested_attributes);
        return batch;
    }

private:
    FilePtr get_node_file(const NodeKey& key, std::string_view extension) const {
        const std::string name = format_potree_name(key);
        std::string directory = metadata_.hierarchy_step_size == 0 ? "" : "r/";
        for (std::size_t level = 0;
             metadata_.hierarchy_step_size != 0 && level + metadata_.hierarchy_step_size <= key.level;
             level += metadata_.hierarchy_step_size) {
            directory += name.substr(1 + level, metadata_.hierarchy_step_size) + '/';
        }
        return metadata_.root_file->resolve_sibling(fmt::format("{}{}{}", directory, name, extension));
    }

    Potree1Metadata metadata_;
};

Box read_box(const Json& box) {
    const auto read_corner = [&](const char* x_key, const char* y_key, const char* z_key) {
        return glm::dvec3(box.at(x_key).get<double>(), box.at(y_key).get<double>(), box.at(z_key).get<double>());
    };
    return {read_corner("lx", "ly", "lz"), read_corner("ux", "uy", "uz")};
}

int parse_minor_version(const Json& json) {
    const std::string version = json.value("version", "1.1");
    int minor = 0;
    if (!version.starts_with("1.") || std::from_chars(&version[2], &version[version.size()], minor).ec != std::errc{}) {
        throw_error(DiagnosticCode::unsupported, "unsupported Potree cloud.js: version is \"{}\" (expected 1.x)",
                    make_excerpt(version));
    }
    return minor;
}

void read_hierarchy(const Json& json, Potree1Metadata& metadata) {
    if (json.contains("hierarchy") && !(json.contains("hierarchyStepSize") && parse_minor_version(json) > 4)) {
        for (const Json& entry : json.at("hierarchy")) {
            NodeRecord& record = metadata.initial_records.emplace_back();
            record.key = parse_potree_name(entry.at(0).get<std::string>());
            set_point_count(record, entry.at(1).get<std::uint64_t>());
        }
        return;
    }
    metadata.hierarchy_step_size = json.at("hierarchyStepSize").get<std::uint32_t>();
    if (metadata.hierarchy_step_size == 0)
        throw_error(DiagnosticCode::corrupt_data, "invalid Potree cloud.js: hierarchyStepSize is 0 (minimum 1)");
    metadata.initial_records.push_back({.has_page = true});
    set_point_count(metadata.initial_records.front(), 0);
}

/// Stores the node file format in `metadata` and returns the point attributes.
std::vector<Attribute> read_node_format(const Json& json, Potree1Metadata& metadata) {
    const Json& attributes = json.at("pointAttributes");
    if (attributes == "LAS" || attributes == "LAZ") {
        metadata.extension = attributes == "LAS" ? ".las" : ".laz";
        LasHeader default_header;
        default_header.minor_version = default_header.point_format = 2;
        default_header.record_length = get_las_point_format(2).record_length;
        return make_las_layout(default_header).get_attributes();
    }
    if (parse_minor_version(json) >= first_quantized_minor_version) {
        metadata.extension = ".bin";
        metadata.scale = json.at("scale").get<double>();
    }
    return list_potree1_attributes(metadata.binary_layout.emplace(
        make_potree1_layout(attributes, metadata.scale ? ScalarType::uint32 : ScalarType::float32)));
}

bool is_potree1(const Bytes& header_bytes) {
    return is_json_with_key(header_bytes, "octreeDir");
}

PointSourcePtr open_potree1(const OpenContext& context) {
    return read_json(context.header_bytes, [&](const Json& json) {
        Potree1Metadata metadata;
        const auto directory = json.at("octreeDir").get<std::string>();
        metadata.root_file =
            context.file_system.resolve_reference(*context.file, directory.empty() ? "r" : directory + "/r");
        read_hierarchy(json, metadata);

        TreeInfo info;
        info.name = context.get_directory_name();
        info.format = "potree1";
        info.cube = read_box(json.at("boundingBox"));
        if (json.contains("tightBoundingBox")) info.bounds = read_box(json["tightBoundingBox"]);
        info.spacing = json.value("spacing", 0.0);
        if (json.contains("points")) info.point_count = json["points"].get<std::uint64_t>();
        info.attributes = read_node_format(json, metadata);
        info.coordinate_system = parse_coordinate_system(get_string_or_empty(json, "projection"));
        return std::make_shared<const Potree1Source>(std::move(info), std::move(metadata));
    });
}

}  // namespace

Format make_potree1_format() {
    return {"Potree 1", "cloud.js", "cloud.js", "application/x-potree", is_potree1, open_potree1};
}

}  // namespace cairn
