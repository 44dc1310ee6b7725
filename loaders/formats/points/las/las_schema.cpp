#include "loaders/formats/points/las/las_schema.h"

#include "loaders/formats/points/las/las_layout.h"

namespace cairn {
namespace {

constexpr std::size_t descriptor_size = 192;
constexpr std::size_t max_name_size = 32;
constexpr std::size_t max_extra_fields = 65535 / descriptor_size;

const Field* find_field(const RecordLayout& layout, std::string_view name) {
    const auto match =
        std::ranges::find_if(layout.fields, [&](const Field& field) { return field.attribute.name == name; });
    return match == layout.fields.end() ? nullptr : &*match;
}

std::uint8_t select_point_format(const RecordLayout& layout) {
    const auto has_field = [&](std::string_view name) { return find_field(layout, name) != nullptr; };
    const Field* scan_angle_field = find_field(layout, "scan_angle");
    const Field* classification_field = find_field(layout, "classification");
    const bool has_5_bit_classification =
        classification_field == nullptr || has_field("synthetic") ||
        (!classification_field->attribute.range.empty() && classification_field->attribute.range.high < 32);
    const bool is_legacy = scan_angle_field != nullptr && scan_angle_field->attribute.type == ScalarType::int8 &&
                           has_5_bit_classification && !has_field("overlap") && !has_field("scanner_channel") &&
                           !has_field("near_infrared");
    // Waveform formats reference data that is not copied, so waveform fields are written as extra bytes.
    if (is_legacy) return static_cast<std::uint8_t>((has_field("gps_time") ? 1 : 0) + (has_field("red") ? 2 : 0));
    if (has_field("near_infrared") && has_field("red")) return 8;
    return has_field("red") ? 7 : first_extended_las_format;
}

void choose_quantization(LasHeader& header, const WriterContext& context) {
    for (int axis = 0; axis < 3; ++axis) {
        const Attribute& source_attribute = context.layout.get_position_field(axis).attribute;
        header.scale[axis] = source_attribute.scale;
        header.offset[axis] = source_attribute.offset;
        if (source_attribute.type == ScalarType::int32) continue;
        const auto [range, decimal_count] = context.get_summary(source_attribute.name);
        if (range.empty()) continue;
        const double midpoint = (range.low + range.high) / 2;
        // Rounding the offset to an integer moves it up to 0.5 from the midpoint.
        const double min_scale = (range.high - range.low + 1) / (0x1p32 - 8);
        if (is_integer(source_attribute.type) && source_attribute.scale >= min_scale) {
            header.offset[axis] +=
                std::round((midpoint - source_attribute.offset) / source_attribute.scale) * source_attribute.scale;
        } else {
            header.scale[axis] =
                std::pow(10, std::max<double>(std::ceil(std::log10(min_scale)), -std::max(decimal_count, 2)));
            header.offset[axis] = std::round(midpoint);
        }
    }
}

/// Adjusts the scale and offset of `standard_field` to `source_attribute`. Returns false if the conversion is lossy.
bool adapt_standard_field(Field& standard_field, const Attribute& source_attribute, const WriterContext& context) {
    Attribute& target_attribute = standard_field.attribute;
    // Bit fields are range-checked per value when written.
    if (is_position(source_attribute) ||
        (source_attribute.type == target_attribute.type && source_attribute.scale == target_attribute.scale &&
         source_attribute.offset == target_attribute.offset))
        return true;
    if (target_attribute.type == ScalarType::float64) return get_scalar_size(source_attribute.type) < 8;
    if (target_attribute.scale != 1) return false;
    const auto [range, decimal_count] =
        source_attribute.type == ScalarType::uint8 && source_attribute.scale == 1 && source_attribute.offset == 0
            ? ColumnSummary{{0, 255}}
            : context.get_summary(source_attribute.name);
    const Interval representable_range = get_representable_range(standard_field);
    const bool is_in_range = range.low >= representable_range.low && range.high <= representable_range.high;
    if (std::ranges::count(color_channels, source_attribute.name) > 0) {
        const auto is_8_bit = [&](std::string_view channel) {
            return context.get_summary(std::string(channel)).range.high <= 255;
        };
        if (source_attribute.type == ScalarType::uint8 || std::ranges::all_of(color_channels, is_8_bit))
            target_attribute.scale = 1.0 / 257;
    } else if (source_attribute.name == "intensity" && range.low < range.high &&
               (!is_in_range || (decimal_count > 0 && range.high <= 1))) {
        target_attribute.offset = range.low;
        target_attribute.scale = (range.high - range.low) / representable_range.high;
    }
    return is_in_range && decimal_count == 0;
}

std::string encode_extra_bytes_descriptor(const Attribute& attribute, const std::string& name) {
    constexpr std::uint8_t scale_and_offset_flags = 0b11000;
    std::string descriptor(descriptor_size, '\0');
    auto* bytes = reinterpret_cast<std::byte*>(descriptor.data());
    store_unaligned(bytes + 2, static_cast<std::uint8_t>(static_cast<int>(attribute.type) + 1));
    name.copy(&descriptor[4], max_name_size);
    if (attribute.scale == 1 && attribute.offset == 0) return descriptor;
    store_unaligned(bytes + 3, scale_and_offset_flags);
    store_unaligned(bytes + 112, attribute.scale);
    store_unaligned(bytes + 136, attribute.offset);
    return descriptor;
}

/// Truncates `name` to `max_name_size` bytes at a UTF-8 character boundary and makes it unique in `layout`.
std::string make_extra_field_name(std::string name, const RecordLayout& layout) {
    if (name.size() <= max_name_size && find_field(layout, name) == nullptr) return name;
    const std::string suffix = fmt::format("_{}", layout.fields.size());
    std::size_t length = std::min(name.size(), max_name_size - suffix.size());
    while (length > 0 && (static_cast<unsigned char>(name[length]) & 0xc0U) == 0x80U) --length;
    return name.substr(0, length) + suffix;
}

}  // namespace

Interval get_representable_range(const Field& field) {
    if (field.bit_field.width != 0) return {0, std::ldexp(1.0, field.bit_field.width) - 1};
    const Attribute& attribute = field.attribute;
    return visit_scalar_type(attribute.type, [&]<typename T>(T) {
        Interval range;
        for (const T limit : {std::numeric_limits<T>::lowest(), std::numeric_limits<T>::max()})
            range.expand(static_cast<double>(limit) * attribute.scale + attribute.offset);
        return range;
    });
}

LasSchema make_las_schema(const WriterContext& context) {
    LasSchema schema;
    LasHeader& header = schema.header;
    header.minor_version = 4;
    header.point_format = select_point_format(context.layout);
    header.record_length = get_las_point_format(header.point_format).record_length;
    choose_quantization(header, context);
    schema.layout = make_las_layout(header);
    const RecordLayout standard_layout = schema.layout;

    std::string descriptors;
    for (const Field& source_field : context.layout.fields) {
        const Attribute& attribute = source_field.attribute;
        const Field* field = find_field(standard_layout, attribute.name);
        if (field != nullptr) {
            LasSchema::FieldMapping& mapping =
                schema.mappings.emplace_back(LasSchema::FieldMapping{attribute.name, *field});
            mapping.needs_range_check = adapt_standard_field(mapping.field, attribute, context);
            if (mapping.needs_range_check) continue;
        }
        Attribute extra_attribute = attribute;
        extra_attribute.name =
            make_extra_field_name(attribute.name + (field != nullptr ? "_exact" : ""), schema.layout);
        descriptors += encode_extra_bytes_descriptor(extra_attribute, extra_attribute.name);
        schema.layout.append(std::move(extra_attribute));
        schema.mappings.push_back({attribute.name, schema.layout.fields.back()});
    }
    if (descriptors.size() > max_extra_fields * descriptor_size) {
        throw_error(DiagnosticCode::incompatible,
                    "cannot write LAS: {} attributes need extra bytes fields (maximum {})",
                    descriptors.size() / descriptor_size, max_extra_fields);
    }
    header.record_length = static_cast<std::uint16_t>(schema.layout.stride);
    if (!descriptors.empty()) {
        header.vlrs.push_back(
            {std::string(las_spec_user_id), las_extra_bytes_record_id, Bytes::adopt(std::move(descriptors))});
    }
    return schema;
}

}  // namespace cairn
