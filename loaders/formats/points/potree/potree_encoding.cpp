#include "loaders/formats/points/potree/potree_encoding.h"

#include "octree/core/string_utils.h"

namespace cairn {
namespace {

constexpr std::size_t max_attribute_bytes = 4096;

std::string make_element_name(const std::string& name, std::size_t element_index, std::size_t element_count) {
    const auto matches_vector_name = [&](std::initializer_list<std::string_view> names) {
        return element_count >= 3 && element_index < 3 && std::ranges::count(names, name) > 0;
    };
    const char axis = static_cast<char>('x' + element_index);
    if (matches_vector_name({"position", "POSITION_CARTESIAN"})) return {axis};
    if (matches_vector_name({"rgb", "rgba", "RGB", "RGBA", "COLOR_PACKED", "RGBA_PACKED", "RGB_PACKED"})) {
        return std::string(color_channels[element_index]);
    }
    if (matches_vector_name({"NORMAL", "NORMAL_FLOATS"})) return fmt::format("normal_{}", axis);
    return element_count == 1 ? get_canonical_name(name) : fmt::format("{}[{}]", name, element_index);
}

std::optional<double> find_number(const Json& description, const char* key, std::size_t element_index) {
    const auto values = description.find(key);
    if (values == description.end() || !values->is_array() || element_index >= values->size()) return std::nullopt;
    return (*values)[element_index].is_number() ? std::optional((*values)[element_index].get<double>()) : std::nullopt;
}

}  // namespace

std::string format_potree_name(const NodeKey& key) {
    std::string name = "r";
    for (std::uint32_t level = 0; level < key.level; ++level)
        name += static_cast<char>('0' + key.get_path_octant(level));
    return name;
}

NodeKey parse_potree_name(std::string_view name) {
    if (!name.starts_with('r') || name.size() > NodeKey::max_level + 1 ||
        name.find_first_not_of("01234567", 1) != std::string_view::npos) {
        throw_error(DiagnosticCode::corrupt_data,
                    R"(invalid Potree node name "{}" (expected "r" and at most {} digits from 0 to 7))",
                    make_excerpt(name), NodeKey::max_level);
    }
    NodeKey key;
    for (const char digit : name.substr(1)) key = key.get_child(static_cast<unsigned>(digit - '0'));
    return key;
}

std::vector<NodeRecord> read_breadth_first(const NodeKey& root, const Bytes& page, std::size_t entry_size,
                                           const std::function<unsigned(const Bytes& entry, NodeRecord&)>& read_entry) {
    std::vector<NodeRecord> records{{.key = root}};
    for (std::size_t index = 0; index < records.size(); ++index) {
        const unsigned child_mask = read_entry(page.slice(index * entry_size, entry_size), records[index]);
        for (unsigned octant = 0; octant < 8; ++octant) {
            if ((child_mask >> octant & 1U) != 0) records.push_back({.key = records[index].key.get_child(octant)});
        }
    }
    return records;
}

void append_potree_attribute(RecordLayout& layout, const Json& description) {
    const auto name = description.at("name").get<std::string>();
    const auto size_bytes = description.at("size").get<std::size_t>();
    const std::string type_name = description.value(original_type_key, description.value("type", "undefined"));
    const bool is_untyped = type_name == "undefined";
    const ScalarType type = is_untyped ? ScalarType::uint8 : parse_scalar_type(type_name);
    std::size_t element_count =
        is_untyped ? size_bytes : description.value("numElements", description.value("elements", 1U));
    if (description.contains(original_type_key)) element_count = 1;
    if (size_bytes > max_attribute_bytes) {
        throw_error(DiagnosticCode::limit_exceeded, "Potree attribute \"{}\": size is {} bytes (maximum {})",
                    make_excerpt(name), size_bytes, max_attribute_bytes);
    }
    if (element_count > size_bytes / get_scalar_size(type)) {
        throw_error(DiagnosticCode::corrupt_data,
                    "invalid Potree attribute \"{}\": size is {} bytes (minimum {} for {} elements of type {})",
                    make_excerpt(name), size_bytes, element_count * get_scalar_size(type), element_count,
                    get_scalar_type_name(type));
    }

    const std::size_t end_offset = layout.stride + size_bytes;
    const bool is_color = make_element_name(name, 0, element_count) == color_channels[0];
    for (std::size_t element_index = 0; element_index < (is_color ? 3 : element_count); ++element_index) {
        Attribute attribute{make_element_name(name, element_index, element_count), type};
        attribute.scale = find_number(description, "scale", element_index).value_or(1);
        attribute.offset = find_number(description, "offset", element_index).value_or(0);
        attribute.range.low = find_number(description, "min", element_index).value_or(attribute.range.low);
        attribute.range.high = find_number(description, "max", element_index).value_or(attribute.range.high);
        if (attribute.scale == 0) attribute.scale = 1;
        // PotreeConverter copies this signed byte unchanged but declares it as unsigned.
        if (name == "scan angle rank" && type == ScalarType::uint8) attribute.type = ScalarType::int8;
        layout.append(std::move(attribute));
    }
    layout.stride = end_offset;
}

void set_position_quantization(RecordLayout& layout, const glm::dvec3& scale, const glm::dvec3& offset) {
    for (int axis = 0; axis < 3; ++axis) {
        Attribute& position = layout.get_position_field(axis).attribute;
        position.scale = scale[axis];
        position.offset = offset[axis];
    }
}

}  // namespace cairn
