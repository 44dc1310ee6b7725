#include "loaders/formats/points/e57/e57.h"

#include "loaders/crs/coordinate_system.h"
#include "loaders/formats/points/e57/scan_reader.h"
#include "loaders/io/text/field_parsing.h"
#include "octree/reader/merged_reader.h"
#include "octree/reader/metadata_override_reader.h"

#include <glm/gtc/quaternion.hpp>
#include <pugixml.hpp>

#include <utility>

namespace cairn {
namespace {

using Role = E57Field::Role;

constexpr std::uint64_t max_xml_bytes = std::uint64_t{256} << 20U;
constexpr std::ptrdiff_t max_xml_tokens = 4'000'000;
constexpr int max_prototype_depth = 8;

struct StandardField {
    std::string_view name;
    std::string_view attribute_name;
    Role role;
};

constexpr auto standard_fields = std::to_array<StandardField>({
    {"cartesianX", "x", Role::coordinate},
    {"cartesianY", "y", Role::coordinate},
    {"cartesianZ", "z", Role::coordinate},
    {"cartesianInvalidState", "", Role::point_state},
    {"sphericalRange", "x", Role::coordinate},
    {"sphericalAzimuth", "y", Role::coordinate},
    {"sphericalElevation", "z", Role::coordinate},
    {"sphericalInvalidState", "", Role::point_state},
    {"colorRed", "red", Role::attribute},
    {"colorGreen", "green", Role::attribute},
    {"colorBlue", "blue", Role::attribute},
    {"nor:normalX", "normal_x", Role::attribute},
    {"nor:normalY", "normal_y", Role::attribute},
    {"nor:normalZ", "normal_z", Role::attribute},
});

/// Used instead of the pugixml conversion, which is locale-dependent.
double parse_number_or_default(const char* text, double default_value) {
    std::string_view token = text;
    token.remove_prefix(std::min(token.find_first_not_of(" \t\r\n"), token.size()));
    return parse_number(token.substr(0, token.find_first_of(" \t\r\n"))).value_or(default_value);
}

double read_number(const pugi::xml_node& node) {
    return parse_number_or_default(node.text().get(), 0) * parse_number_or_default(node.attribute("scale").value(), 1) +
           parse_number_or_default(node.attribute("offset").value(), 0);
}

ScalarType select_narrowest_type(std::int64_t minimum, std::int64_t maximum) {
    for (const ScalarType type : {ScalarType::uint8, ScalarType::int8, ScalarType::uint16, ScalarType::int16,
                                  ScalarType::uint32, ScalarType::int32}) {
        const bool is_in_range = visit_scalar_type(type, [&]<typename T>(T) {
            using Limits = std::numeric_limits<T>;
            return static_cast<double>(minimum) >= static_cast<double>(Limits::lowest()) &&
                   static_cast<double>(maximum) <= static_cast<double>(Limits::max());
        });
        if (is_in_range) return type;
    }
    return ScalarType::int64;
}

E57Field read_field(const pugi::xml_node& node) {
    const std::string_view type = node.attribute("type").value();
    E57Field field{.attribute = {get_canonical_name(node.name())}};
    if (type == "Float") {
        const bool is_single_precision = std::string_view(node.attribute("precision").value()) == "single";
        field.attribute.type = is_single_precision ? ScalarType::float32 : ScalarType::float64;
        field.attribute.range = {parse_number_or_default(node.attribute("minimum").value(), 0),
                                 parse_number_or_default(node.attribute("maximum").value(), 1)};
        field.bit_width = is_single_precision ? 32 : 64;
    } else if (type == "Integer" || type == "ScaledInteger") {
        using Limits = std::numeric_limits<std::int64_t>;
        field.minimum = node.attribute("minimum").as_llong(Limits::min());
        const std::int64_t maximum = node.attribute("maximum").as_llong(Limits::max());
        field.bit_width = static_cast<int>(
            std::bit_width(static_cast<std::uint64_t>(maximum) - static_cast<std::uint64_t>(field.minimum)));
        Attribute& attribute = field.attribute;
        attribute.type = select_narrowest_type(field.minimum, maximum);
        attribute.scale = parse_number_or_default(node.attribute("scale").value(), 1);
        attribute.offset = parse_number_or_default(node.attribute("offset").value(), 0);
        attribute.range = {static_cast<double>(field.minimum) * attribute.scale + attribute.offset,
                           static_cast<double>(maximum) * attribute.scale + attribute.offset};
    } else {
        field.role = Role::skipped;
    }
    return field;
}

/// Rescales `channel` so that its limits map to [0, 255], unless the limits are those of 16-bit color.
void apply_color_limits(Attribute& channel, const pugi::xml_node& limits, const std::string& field_name) {
    const pugi::xml_node maximum_node = limits.child((field_name + "Maximum").c_str());
    if (!maximum_node.empty())
        channel.range = {read_number(limits.child((field_name + "Minimum").c_str())), read_number(maximum_node)};
    if (!(channel.range.low < channel.range.high) || channel.range.high > 1e18)
        channel.range = {0, is_integer(channel.type) ? 255.0 : 1.0};
    if (channel.range.low == 0 && channel.range.high >= 0xff00 && channel.range.high <= 0xffff) return;
    const double factor = 255 / (channel.range.high - channel.range.low);
    channel.scale *= factor;
    channel.offset = (channel.offset - channel.range.low) * factor;
    channel.range = {0, 255};
}

void add_fields(const pugi::xml_node& parent, const pugi::xml_node& scan_node, E57Scan& scan, int depth) {
    if (depth > max_prototype_depth) {
        throw_error(DiagnosticCode::limit_exceeded, "E57 prototype nesting depth is {} (maximum {})", depth,
                    max_prototype_depth);
    }
    for (const pugi::xml_node& node : parent.children()) {
        if (node.type() != pugi::node_element) continue;
        const std::string_view type = node.attribute("type").value();
        if (type == "Structure" || type == "Vector") {
            add_fields(node, scan_node, scan, depth + 1);
            continue;
        }
        E57Field& field = scan.fields.emplace_back(read_field(node));
        const std::string_view name = node.name();
        const auto* standard_field = std::ranges::find(standard_fields, name, &StandardField::name);
        if (standard_field != standard_fields.end() && field.role != Role::skipped &&
            name.starts_with("spherical") == (scan.is_spherical && standard_field->role != Role::attribute)) {
            field.role = standard_field->role;
            field.attribute.name = standard_field->attribute_name;
        }
        if (name.starts_with("color") && standard_field != standard_fields.end()) {
            apply_color_limits(field.attribute, scan_node.child("colorLimits"), node.name());
        } else {
            field.attribute.range = {};
        }
    }
}

glm::dmat4x3 read_pose(const pugi::xml_node& pose) {
    const pugi::xml_node rotation = pose.child("rotation");
    const pugi::xml_node translation = pose.child("translation");
    const auto read_component = [](const pugi::xml_node& parent, const char* name) {
        return read_number(parent.child(name));
    };
    // A missing rotation is read as a zero quaternion, which GLM normalizes to the identity.
    glm::dmat4x3 matrix(
        glm::mat3_cast(glm::normalize(glm::dquat(read_component(rotation, "w"), read_component(rotation, "x"),
                                                 read_component(rotation, "y"), read_component(rotation, "z")))));
    matrix[3] = {read_component(translation, "x"), read_component(translation, "y"), read_component(translation, "z")};
    return matrix;
}

/// Limits the total size of all scans by the file size. Otherwise any number of scans could reference the same bytes,
/// or use zero-bit fields.
struct ScanBudget {
    std::uint64_t size_bytes = 0;
    std::uint64_t point_count = 0;
};

PointReaderPtr open_scan(const pugi::xml_node& node, const PagedFile& file, ScanBudget& remaining_budget,
                         const TaskContext& task) {
    const pugi::xml_node points_node = node.child("points");
    E57Scan scan{points_node.attribute("recordCount").as_ullong(),
                 {},
                 points_node.child("prototype").child("cartesianX").empty(),
                 read_pose(node.child("pose"))};
    add_fields(points_node.child("prototype"), node, scan, 0);
    PacketIndex packets(file, points_node.attribute("fileOffset").as_ullong(), scan.fields.size(), task);
    const std::uint64_t size_bytes = packets.get_size_bytes();
    PointReaderPtr reader = read_e57_scan(std::move(scan), std::move(packets));
    const std::uint64_t point_count = reader->get_description().estimated_point_count;
    // Exceeding the budget exhausts it, so that no further scan is opened.
    const ScanBudget budget = std::exchange(remaining_budget, {});
    if (size_bytes > budget.size_bytes) {
        throw_error(DiagnosticCode::corrupt_data,
                    "invalid E57 section: size is {} bytes, but the preceding scans leave only {} bytes of the file",
                    size_bytes, budget.size_bytes);
    }
    if (point_count > budget.point_count) {
        throw_error(DiagnosticCode::corrupt_data,
                    "invalid E57 section: recordCount is {} (maximum {} for this file size)", point_count,
                    budget.point_count);
    }
    remaining_budget = {budget.size_bytes - size_bytes, budget.point_count - point_count};
    return reader;
}

bool is_e57(const Bytes& header_bytes) {
    return header_bytes.as_text().starts_with("ASTM-E57");
}

PointReaderPtr open_e57(const RawOpenContext& context) {
    if (const auto page_size = context.header_bytes.at<std::uint64_t>(40); page_size != e57_page_size) {
        throw_error(DiagnosticCode::corrupt_data, "invalid E57 header: pageSize is {} (expected {})", page_size,
                    e57_page_size);
    }
    const PagedFile file(context.input);
    const ByteRange xml_range{PagedFile::to_logical_offset(context.header_bytes.at<std::uint64_t>(24)),
                              context.header_bytes.at<std::uint64_t>(32)};
    if (xml_range.size > max_xml_bytes) {
        throw_error(DiagnosticCode::limit_exceeded, "E57 header: xmlLogicalLength is {} bytes (maximum {})",
                    xml_range.size, max_xml_bytes);
    }
    const Bytes xml = file.read(xml_range);
    const auto is_token_marker = [](char character) { return character == '<' || character == '='; };
    if (const auto token_count = std::ranges::count_if(xml.as_text(), is_token_marker); token_count > max_xml_tokens) {
        throw_error(DiagnosticCode::limit_exceeded, "E57 XML section has {} tags and attributes (maximum {})",
                    token_count, max_xml_tokens);
    }
    pugi::xml_document document;
    if (const auto result = document.load_buffer(xml.data(), xml.size()); !result) {
        throw_error(DiagnosticCode::corrupt_data, "corrupt E57 XML section at offset {}: {}", result.offset,
                    result.description());
    }

    const pugi::xml_node root = document.child("e57Root");
    std::vector<PointReaderPtr> scans;
    Diagnostics diagnostics;
    ScanBudget remaining_budget{context.input->size(), 8 * context.input->size() + e57_max_constant_points};
    for (std::size_t scan_number = 0; const pugi::xml_node& node : root.child("data3D").children("vectorChild")) {
        ++scan_number;
        try {
            if (node.child("points").attribute("recordCount").as_ullong() > 0)
                scans.push_back(open_scan(node, file, remaining_budget, context.task));
        } catch (const Error& error) {
            diagnostics.push_back(error.get_diagnostic().with_context(fmt::format("scan {}", scan_number)));
            if (remaining_budget.size_bytes == 0) break;
        }
    }
    if (scans.empty()) {
        PointReader::Description empty_description;
        for (const char* axis : {"x", "y", "z"}) empty_description.layout.append({axis, ScalarType::float64});
        scans.push_back(make_memory_reader(empty_description, {}));
    }
    PointReaderPtr reader = merge_readers(std::move(scans), context.task);
    CloudInfo info = reader->get_info();
    info.format = "e57";
    info.diagnostics.insert(info.diagnostics.end(), diagnostics.begin(), diagnostics.end());
    info.coordinate_system = parse_coordinate_system(root.child("coordinateMetadata").text().get());
    // The E57 standard specifies meters, regardless of the coordinate system.
    info.coordinate_system.is_geographic = false;
    info.coordinate_system.horizontal_unit = info.coordinate_system.vertical_unit = {"metre", 1};
    return override_metadata(std::move(reader), std::move(info), "");
}

}  // namespace

Format make_e57_format() {
    return {"E57", "", "*.e57", "model/e57", is_e57, open_e57};
}

}  // namespace cairn
