#include "loaders/formats/points/e57/scan_reader.h"

#include <algorithm>
#include <cmath>

namespace cairn {
namespace {

using Role = E57Field::Role;

/// Extracts `record_count` bit-packed values and adds `field.minimum` to each.
std::vector<std::uint64_t> unpack_bits(const E57Field& field, std::span<const std::byte> bytes, unsigned first_bit,
                                       std::size_t record_count) {
    std::vector<std::uint64_t> values(record_count);
    const auto bit_width = static_cast<unsigned>(field.bit_width);
    const std::uint64_t mask = bit_width == 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << bit_width) - 1;
    for (std::size_t i = 0, bit_offset = first_bit; i < record_count; ++i, bit_offset += bit_width) {
        const unsigned shift = bit_offset % 8;
        std::uint64_t word = load_unaligned<std::uint64_t>(&bytes[bit_offset / 8]) >> shift;
        if (shift + bit_width > 64) word |= std::to_integer<std::uint64_t>(bytes[bit_offset / 8 + 8]) << (64 - shift);
        values[i] = (word & mask) + static_cast<std::uint64_t>(field.minimum);
    }
    return values;
}

glm::dvec3 convert_spherical_to_cartesian(const glm::dvec3& point) {
    const double horizontal_distance = point.x * std::cos(point.z);
    return {horizontal_distance * std::cos(point.y), horizontal_distance * std::sin(point.y),
            point.x * std::sin(point.z)};
}

class ScanReader final : public RandomAccessReader {
public:
    ScanReader(Description description, E57Scan scan, PacketIndex packets)
        : RandomAccessReader(std::move(description), scan.record_count),
          scan_(std::move(scan)),
          packets_(std::move(packets)) {}

private:
    void read_records(std::uint64_t first_record, std::span<std::byte> output) const override {
        const std::size_t stride = get_layout().stride;
        const std::size_t record_count = output.size() / stride;
        std::array<std::vector<double>, 3> coordinates;
        std::vector<std::uint64_t> invalid_states(record_count);
        PacketIndex::PacketCache packet_cache;
        std::size_t offset = sizeof(glm::dvec3);
        for (std::size_t stream_index = 0; stream_index < scan_.fields.size(); ++stream_index) {
            const E57Field& field = scan_.fields[stream_index];
            if (field.role == Role::skipped) continue;
            // On a little-endian machine, a value of any type starts at the first byte of its 64-bit word.
            std::vector<std::uint64_t> values = read_field(stream_index, first_record, record_count, packet_cache);
            if (field.role == Role::point_state) {
                invalid_states = std::move(values);
            } else if (field.role == Role::coordinate) {
                std::vector<double>& axis_values =
                    coordinates.at(static_cast<std::size_t>(field.attribute.name.front() - 'x'));
                axis_values.resize(record_count);
                Column{field.attribute, Bytes::borrow(std::as_bytes(std::span(values))), sizeof values[0]}.read(
                    0, axis_values);
            } else {
                visit_scalar_type(field.attribute.type, [&]<typename T>(T) {
                    for (std::size_t i = 0; i < record_count; ++i)
                        std::memcpy(&output[i * stride + offset], &values[i], sizeof(T));
                    offset += sizeof(T);
                });
            }
        }
        for (std::size_t i = 0; i < record_count; ++i) {
            const glm::dvec3 point(coordinates[0][i], coordinates[1][i], coordinates[2][i]);
            const glm::dvec3 world_position =
                scan_.pose * glm::dvec4(scan_.is_spherical ? convert_spherical_to_cartesian(point) : point, 1);
            store_unaligned(&output[i * stride], invalid_states[i] == 0 ? world_position : glm::dvec3(std::nan("")));
        }
        clear_invalid_values(output);
    }

    std::vector<std::uint64_t> read_field(std::size_t stream_index, std::uint64_t first_record,
                                          std::size_t record_count, PacketIndex::PacketCache& packet_cache) const {
        const E57Field& field = scan_.fields[stream_index];
        const std::uint64_t first_bit = first_record * static_cast<unsigned>(field.bit_width);
        const std::uint64_t end_bit = (first_record + record_count) * static_cast<unsigned>(field.bit_width);
        return unpack_bits(
            field, packets_.read(stream_index, {first_bit / 8, (end_bit + 7) / 8 - first_bit / 8}, packet_cache),
            first_bit % 8, record_count);
    }

    /// Zeroes values that are flagged as invalid, because their contents are undefined.
    void clear_invalid_values(std::span<std::byte> records) const {
        constexpr auto invalid_flag_names =
            std::to_array<std::pair<std::string_view, std::string_view>>({{"red", "isColorInvalid"},
                                                                          {"green", "isColorInvalid"},
                                                                          {"blue", "isColorInvalid"},
                                                                          {"intensity", "isIntensityInvalid"}});
        const std::vector<Field>& fields = get_layout().fields;
        const auto find_field = [&](std::string_view name) {
            return std::ranges::find_if(fields, [&](const Field& field) { return field.attribute.name == name; });
        };
        for (const auto& [value_name, flag_name] : invalid_flag_names) {
            const auto value_field = find_field(value_name);
            const auto flag_field = find_field(flag_name);
            if (value_field == fields.end() || flag_field == fields.end()) continue;
            for (std::size_t record_offset = 0; record_offset < records.size(); record_offset += get_layout().stride) {
                if (records[record_offset + flag_field->offset] != std::byte{}) {
                    std::memset(&records[record_offset + value_field->offset], 0,
                                get_scalar_size(value_field->attribute.type));
                }
            }
        }
    }

    E57Scan scan_;
    PacketIndex packets_;
};

}  // namespace

PointReaderPtr read_e57_scan(E57Scan scan, PacketIndex packets) {
    PointReader::Description description;
    for (const char* axis : {"x", "y", "z"}) {
        const auto is_axis = [&](const E57Field& field) {
            return field.role == Role::coordinate && field.attribute.name == axis;
        };
        if (const auto field_count = std::ranges::count_if(scan.fields, is_axis); field_count != 1) {
            throw_error(DiagnosticCode::corrupt_data,
                        "invalid E57 prototype: {} fields store the {} coordinate (expected 1)", field_count, axis);
        }
        description.layout.append({axis, ScalarType::float64});
    }

    const bool has_stored_fields = std::ranges::any_of(
        scan.fields, [](const E57Field& field) { return field.bit_width > 0 && field.role != Role::skipped; });
    std::uint64_t available_count =
        has_stored_fields ? scan.record_count : std::min(scan.record_count, e57_max_constant_points);
    for (std::size_t stream_index = 0; stream_index < scan.fields.size(); ++stream_index) {
        const E57Field& field = scan.fields[stream_index];
        if (field.role == Role::attribute) description.layout.append(field.attribute);
        if (field.role != Role::skipped && field.bit_width > 0) {
            available_count = std::min(
                available_count, packets.get_stream_size(stream_index) * 8 / static_cast<unsigned>(field.bit_width));
        }
    }
    if (available_count < scan.record_count) {
        description.info.diagnostics.push_back(
            packets.get_error()
                ? packets.get_error()->with_context(fmt::format("cannot read {} of {} points",
                                                                scan.record_count - available_count, scan.record_count))
                : Diagnostic{DiagnosticCode::corrupt_data,
                             format_missing_points_message(available_count, scan.record_count)});
    }
    scan.record_count = available_count;
    return std::make_shared<ScanReader>(std::move(description), std::move(scan), std::move(packets));
}

}  // namespace cairn
