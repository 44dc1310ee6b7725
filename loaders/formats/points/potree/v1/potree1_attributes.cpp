#include "loaders/formats/points/potree/v1/potree1_attributes.h"

#include "loaders/formats/points/potree/potree_encoding.h"
#include "octree/core/string_utils.h"

#include <cmath>

namespace cairn {
namespace {

struct StandardAttribute {
    std::string_view name;
    ScalarType type;
    std::size_t element_count;
};

constexpr auto standard_attributes = std::to_array<StandardAttribute>({
    {"POSITION_CARTESIAN", ScalarType::uint32, 3},
    {"COLOR_PACKED", ScalarType::uint8, 4},
    {"RGBA_PACKED", ScalarType::uint8, 4},
    {"RGB_PACKED", ScalarType::uint8, 3},
    {"INTENSITY", ScalarType::uint16, 1},
    {"SOURCE_ID", ScalarType::uint16, 1},
    {"CLASSIFICATION", ScalarType::uint8, 1},
    {"RETURN_NUMBER", ScalarType::uint8, 1},
    {"NUMBER_OF_RETURNS", ScalarType::uint8, 1},
    {"FILLER_1B", ScalarType::uint8, 1},
    {"GPS_TIME", ScalarType::float64, 1},
    {"NORMAL_SPHEREMAPPED", ScalarType::uint8, 2},
    {"NORMAL_OCT16", ScalarType::uint8, 2},
    {"NORMAL", ScalarType::float32, 3},
    {"NORMAL_FLOATS", ScalarType::float32, 3},
});

constexpr std::array<std::string_view, 3> normal_names{"normal_x", "normal_y", "normal_z"};

glm::vec3 decode_sphere_map(float u, float v) {
    const float k = std::max(0.0F, 1 - u * u - v * v);
    return {2 * u * std::sqrt(k), 2 * v * std::sqrt(k), 2 * k - 1};
}

glm::vec3 decode_octahedral(float u, float v) {
    const float z = 1 - std::abs(u) - std::abs(v);
    if (z >= 0) return glm::normalize(glm::vec3(u, v, z));
    return glm::normalize(glm::vec3(std::copysign(1 - std::abs(v), u), std::copysign(1 - std::abs(u), v), z));
}

struct NormalEncoding {
    std::string_view first_byte_name;
    std::string_view second_byte_name;
    glm::vec3 (*decode)(float u, float v);
};

constexpr std::array normal_encodings{
    NormalEncoding{"NORMAL_SPHEREMAPPED[0]", "NORMAL_SPHEREMAPPED[1]", decode_sphere_map},
    NormalEncoding{"NORMAL_OCT16[0]", "NORMAL_OCT16[1]", decode_octahedral},
};

Json describe_standard_attribute(const std::string& name, ScalarType position_type) {
    const auto* standard_attribute = std::ranges::find(standard_attributes, name, &StandardAttribute::name);
    if (standard_attribute == standard_attributes.end()) {
        throw_error(DiagnosticCode::unsupported,
                    "unsupported Potree attribute \"{}\": pointAttributes gives no size, and the name is not standard",
                    make_excerpt(name));
    }
    const ScalarType type = name == "POSITION_CARTESIAN" ? position_type : standard_attribute->type;
    return {{"name", name},
            {"type", get_scalar_type_name(type)},
            {"elements", standard_attribute->element_count},
            {"size", standard_attribute->element_count * get_scalar_size(type)}};
}

}  // namespace

RecordLayout make_potree1_layout(const Json& attributes, ScalarType position_type) {
    RecordLayout layout;
    for (const Json& entry : attributes) {
        append_potree_attribute(layout, entry.is_string() ? describe_standard_attribute(entry, position_type) : entry);
    }
    std::erase_if(layout.fields, [](const Field& field) { return field.attribute.name == "FILLER_1B"; });
    layout.validate();
    return layout;
}

std::vector<Attribute> list_potree1_attributes(const RecordLayout& layout) {
    std::vector<Attribute> attributes = layout.get_attributes();
    for (const NormalEncoding& encoding : normal_encodings) {
        const auto is_encoded_component = [&](const Attribute& attribute) {
            return attribute.name == encoding.first_byte_name || attribute.name == encoding.second_byte_name;
        };
        if (std::erase_if(attributes, is_encoded_component) == 0) continue;
        for (const std::string_view name : normal_names) attributes.push_back({std::string(name), ScalarType::float32});
    }
    return attributes;
}

void decode_normals(PointBatch& batch, const AttributeSelection& requested_attributes) {
    if (batch.count == 0 ||
        std::ranges::none_of(normal_names, [&](auto name) { return requested_attributes.contains(name); }))
        return;
    for (const NormalEncoding& encoding : normal_encodings) {
        const Column* encoded_column = batch.find(encoding.first_byte_name);
        if (encoded_column == nullptr) continue;
        // The bytes are unsigned, even if version 1.8 declares them as signed.
        const auto read_signed_normalized = [&](std::size_t byte_offset) {
            return static_cast<float>(encoded_column->data.at<std::uint8_t>(byte_offset)) * (2.0F / 255) - 1;
        };
        std::vector<glm::vec3> normals(batch.count);
        for (std::size_t i = 0; i < batch.count; ++i) {
            normals[i] = encoding.decode(read_signed_normalized(i * encoded_column->stride),
                                         read_signed_normalized(i * encoded_column->stride + 1));
        }
        const Bytes data = Bytes::adopt(std::move(normals));
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const Attribute attribute{std::string(normal_names[axis]), ScalarType::float32};
            batch.attributes.push_back({attribute, data.slice_tail(axis * sizeof(float)), sizeof(glm::vec3)});
        }
    }
}

}  // namespace cairn
