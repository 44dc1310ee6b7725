#include "loaders/formats/points/las/las_layout.h"

namespace cairn {
namespace {

using enum ScalarType;

Field make_bit_field(const char* name, std::size_t offset, std::uint8_t shift, std::uint8_t width = 1) {
    return {{name}, offset, {shift, width}};
}

std::vector<Field> make_legacy_fields(const LasHeader& header) {
    std::vector<Field> fields{make_bit_field("return_number", 14, 0, 3), make_bit_field("number_of_returns", 14, 3, 3),
                              make_bit_field("scan_direction", 14, 6), make_bit_field("edge_of_flight_line", 14, 7)};
    if (header.minor_version == 0) {
        fields.push_back({{"classification"}, 15});
    } else {
        fields.insert(fields.end(), {make_bit_field("classification", 15, 0, 5), make_bit_field("synthetic", 15, 5),
                                     make_bit_field("key_point", 15, 6), make_bit_field("withheld", 15, 7)});
    }
    fields.insert(fields.end(), {{{"scan_angle", int8}, 16}, {{"user_data"}, 17}, {{"point_source_id", uint16}, 18}});
    return fields;
}

std::vector<Field> make_extended_fields() {
    constexpr double degrees_per_step = 0.006;
    return {make_bit_field("return_number", 14, 0, 4),
            make_bit_field("number_of_returns", 14, 4, 4),
            make_bit_field("scan_direction", 15, 6),
            make_bit_field("edge_of_flight_line", 15, 7),
            {{"classification"}, 16},
            make_bit_field("synthetic", 15, 0),
            make_bit_field("key_point", 15, 1),
            make_bit_field("withheld", 15, 2),
            make_bit_field("overlap", 15, 3),
            make_bit_field("scanner_channel", 15, 4, 2),
            {{"scan_angle", int16, degrees_per_step}, 18},
            {{"user_data"}, 17},
            {{"point_source_id", uint16}, 20}};
}

/// Appends the fields declared by one 192-byte descriptor of the extra bytes VLR.
void append_extra_bytes_fields(RecordLayout& layout, const Bytes& descriptor) {
    constexpr unsigned scalar_type_count = 10;
    constexpr unsigned scale_flag = 1U << 3U;
    constexpr unsigned offset_flag = 1U << 4U;
    const unsigned type = descriptor.at<std::uint8_t>(2);
    const unsigned options = descriptor.at<std::uint8_t>(3);
    if (type > 3 * scalar_type_count) {
        throw_error(DiagnosticCode::unsupported, "unsupported LAS extra bytes descriptor: data_type is {} (maximum {})",
                    type, 3 * scalar_type_count);
    }

    const bool is_untyped = type == 0;
    const std::size_t element_count = is_untyped ? options : (type - 1) / scalar_type_count + 1;
    const std::string_view declared_name = descriptor.read_text(4, 32);
    const std::string name = declared_name.empty() ? "extra" : get_canonical_name(declared_name);
    for (std::size_t element_index = 0; element_index < element_count; ++element_index) {
        Attribute attribute{element_count == 1 ? name : fmt::format("{}[{}]", name, element_index)};
        if (!is_untyped) {
            attribute.type = static_cast<ScalarType>((type - 1) % scalar_type_count);
            if ((options & scale_flag) != 0) attribute.scale = descriptor.at<double>(112 + 8 * element_index);
            if ((options & offset_flag) != 0) attribute.offset = descriptor.at<double>(136 + 8 * element_index);
        }
        layout.append(std::move(attribute));
    }
}

void append_extra_bytes(RecordLayout& layout, const LasHeader& header) {
    constexpr std::size_t descriptor_size = 192;
    const LasVlr* vlr = header.find_vlr(las_spec_user_id, las_extra_bytes_record_id);
    for (std::size_t descriptor_offset = 0;
         vlr != nullptr && descriptor_offset + descriptor_size <= vlr->payload.size();
         descriptor_offset += descriptor_size) {
        const std::size_t previous_field_count = layout.fields.size();
        const std::size_t previous_stride = layout.stride;
        append_extra_bytes_fields(layout, vlr->payload.slice(descriptor_offset, descriptor_size));
        // Some tools remove extra bytes but keep their descriptors.
        if (layout.stride > header.record_length) {
            layout.fields.resize(previous_field_count);
            layout.stride = previous_stride;
            break;
        }
    }
    for (int index = 0; layout.stride < header.record_length; ++index) layout.append({fmt::format("extra[{}]", index)});
}

}  // namespace

RecordLayout make_las_layout(const LasHeader& header) {
    const LasPointFormat& format = get_las_point_format(header.point_format);
    if (header.record_length < format.record_length) {
        throw_error(DiagnosticCode::corrupt_data,
                    "invalid LAS header: record_length is {} (minimum {} for point format {})", header.record_length,
                    format.record_length, header.point_format);
    }
    RecordLayout layout;
    layout.append({"x", int32, header.scale.x, header.offset.x});
    layout.append({"y", int32, header.scale.y, header.offset.y});
    layout.append({"z", int32, header.scale.z, header.offset.z});
    layout.append({"intensity", uint16});
    std::ranges::move(
        header.point_format < first_extended_las_format ? make_legacy_fields(header) : make_extended_fields(),
        std::back_inserter(layout.fields));

    const auto append_fields = [&](std::size_t offset, std::initializer_list<Attribute> attributes) {
        if (offset == 0) return;
        layout.stride = offset;
        for (const Attribute& attribute : attributes) layout.append(attribute);
    };
    append_fields(format.gps_time_offset, {{"gps_time", float64}});
    append_fields(format.rgb_offset, {{"red", uint16}, {"green", uint16}, {"blue", uint16}});
    append_fields(format.near_infrared_offset, {{"near_infrared", uint16}});
    append_fields(format.waveform_offset, {{"wave_descriptor"},
                                           {"wave_offset", uint64},
                                           {"wave_size", uint32},
                                           {"wave_location", float32},
                                           {"wave_dx", float32},
                                           {"wave_dy", float32},
                                           {"wave_dz", float32}});
    layout.stride = format.record_length;
    append_extra_bytes(layout, header);
    return layout;
}

}  // namespace cairn
